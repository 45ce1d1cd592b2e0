#include "health/monitor/state_file.hpp"

#include <filesystem>

#include "base/destination.hpp"
#include "base/file_stamp.hpp"
#include "base/log.hpp"
#include "doc/read.hpp"
#include "health/model/lasting_counts.hpp"
#include "health/monitor/state_format.hpp"
#include "health/monitor/state_lock.hpp"
#include "host/root.hpp"

namespace koord::health {
namespace {

Error not_a_state_file(const std::string& path) {
  return Error::bad_input("this is not a state file of this release, so it is left alone", {.file = path},
                          "remove it, or give --state another path");
}

}  // namespace

State StateFile::load(const std::string& boot_id) {
  std::optional<State> state = read();
  if (!state) return {.boot_id = boot_id};
  if (state->boot_id != boot_id) return {.boot_id = boot_id, .logbook = std::move(state->logbook)};
  return *std::move(state);
}

void StateFile::save(State& state) {
  const Descriptor turn = lock_state(path_);
  if (read_failure_ || FileStamp::of(path_) != stamp_) take_up_edits(state);
  write(state);
}

State StateFile::load_existing() {
  std::optional<State> state = read();
  if (read_failure_) throw Error::could_not_run(*read_failure_);
  if (!state) {
    throw Error::bad_input("there is no state here", {.file = path_}, "give the file that the job's --state names");
  }
  return *std::move(state);
}

void StateFile::edit(const std::function<void(State&)>& change) {
  const Descriptor turn = lock_state(path_);
  State state = load_existing();
  change(state);
  write(state);
}

std::vector<std::string> StateFile::acknowledge() {
  std::vector<std::string> faults;
  edit([&](State& state) {
    faults = acknowledge_counts(state.samples);
    LogMemory& memory = state.kernel_log;
    if (memory.lasting.empty() || !memory.cursor || !memory.cursor->position) return;
    for (const LastingMessage& message : memory.lasting) faults.push_back(message.text);
    memory.acknowledge_up_to(*memory.cursor->position);
  });
  return faults;
}

void StateFile::take_up_edits(State& state) {
  const std::optional<State> edited = read();
  if (!edited) return;
  state.logbook.silences = edited->logbook.silences;
  if (edited->boot_id != state.boot_id) return;
  take_up_acknowledged_counts(state.samples, edited->samples);
  const std::optional<LogPosition>& acknowledged = edited->kernel_log.acknowledged;
  if (acknowledged) state.kernel_log.acknowledge_up_to(*acknowledged);
}

std::optional<State> StateFile::read() {
  const FileStamp stamp = FileStamp::of(path_);
  read_failure_.reset();
  // /dev/stdout is a file to stat() while it is redirected to one.
  if (stamp.exists() &&
      (stamp.kind != FileStamp::Kind::file || Destination::of(path_).kind != Destination::Kind::file)) {
    throw Error::bad_input("--state needs a regular file", {.file = path_});
  }
  const Expected<std::string> text = host::read_file(path_);
  if (!text) {
    if (text.error().number == EFBIG) throw not_a_state_file(path_);
    // The checks still run, as the cause may be the very disk that they are to report.
    if (stamp.exists()) read_failure_ = text.error().text();
    return std::nullopt;
  }

  bool is_state = looks_like_damaged(*text, state_kind);
  try {
    const doc::Document document = doc::parse_json(*text, path_);
    const doc::Field root = document.root();
    is_state = is_document_of(root, state_kind);
    if (is_state) {
      State state = decode_state(root);
      stamp_ = stamp;
      return state;
    }
  } catch (const Error& error) {
    if (is_state) log::warning("the saved state is damaged, and is replaced: {}", error.what());
  }
  if (!is_state) throw not_a_state_file(path_);
  return std::nullopt;
}

void StateFile::write(const State& state) {
  if (read_failure_) throw Error::could_not_run(*read_failure_, "a file that cannot be read is left alone");
  // /run is empty after each boot.
  if (const std::filesystem::path directory = std::filesystem::path(path_).parent_path(); !directory.empty()) {
    std::error_code error;
    std::filesystem::create_directories(directory, error);
    if (error) throw Error::could_not_run(fmt::format("cannot make {}: {}", directory.string(), error.message()));
  }
  Output out = Output::to_private_file(path_);
  encode_state(*doc::compact_json_writer(out), state);
  out.write('\n');
  out.finish();
  stamp_ = FileStamp::of(path_);
}

}  // namespace koord::health
