#include "health/monitor/state_file.hpp"

#include <filesystem>

#include "base/destination.hpp"
#include "base/file_stamp.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "doc/read.hpp"
#include "doc/writer.hpp"
#include "host/proc_text.hpp"
#include "host/root.hpp"

namespace koord::health {
namespace {

constexpr std::string_view state_kind = "HealthState";

Status decode_status(const doc::Field& field) {
  for (const Status status : all_statuses) {
    if (field.string() == status_name(status)) return status;
  }
  field.fail("is not a status");
}

std::uint64_t decode_counter(const doc::Field& field) {
  const std::optional<std::uint64_t> counter = host::parse_counter(field.value().text());
  if (!counter) field.fail("is not a counter");
  return *counter;
}

Duration decode_nanoseconds(const doc::Field& field) {
  constexpr std::int64_t longest = INT64_MAX / 4;  // so that sums cannot overflow
  return Duration(field.integer_in(-longest, longest));
}

std::optional<LogPosition> decode_log_position(const doc::Field& field) {
  if (!field) return std::nullopt;
  return LogPosition{.sequence = field["sequence"] ? std::optional(decode_counter(field["sequence"])) : std::nullopt,
                     .stamp = decode_nanoseconds(field["stamp"])};
}

LogMemory decode_log_memory(const doc::Field& field) {
  LogMemory memory{.acknowledged = decode_log_position(field["acknowledged"])};
  if (field["readAt"]) {
    memory.cursor = {.position = decode_log_position(field["position"]),
                     .read_at = decode_nanoseconds(field["readAt"]),
                     .clock_lag = decode_nanoseconds(field["clockLag"])};
  }
  for (const doc::Field item : field["lasting"].items()) {
    memory.lasting.push_back({decode_log_position(item["position"]).value_or(LogPosition()),
                              decode_nanoseconds(item["loggedAt"]), item["text"].text()});
  }
  for (const std::string& device : field["podDevices"].strings()) memory.pod_devices.insert(device);
  return memory;
}

void encode_log_position(doc::Writer& json, std::string_view key, const std::optional<LogPosition>& position) {
  if (!position) return;
  json.key(key).begin_object();
  if (position->sequence) json.member("sequence", *position->sequence);
  json.member("stamp", position->stamp.count()).end();
}

void encode_log_memory(doc::Writer& json, const LogMemory& memory) {
  if (!memory.cursor) return;
  json.key("kernelLog").begin_object();
  encode_log_position(json, "position", memory.cursor->position);
  json.member("readAt", memory.cursor->read_at.count()).member("clockLag", memory.cursor->clock_lag.count());
  encode_log_position(json, "acknowledged", memory.acknowledged);
  json.array_member("podDevices", memory.pod_devices).key("lasting").begin_array();
  for (const LastingMessage& message : memory.lasting) {
    json.begin_object();
    encode_log_position(json, "position", message.position);
    json.member("loggedAt", message.logged_at.count()).member("text", message.text).end();
  }
  json.end().end();
}

State decode_state(const doc::Field& root) {
  State state{.boot_id = root["bootID"].text(), .kernel_log = decode_log_memory(root["kernelLog"])};
  for (const doc::Field entry : root["samples"].members()) {
    Sample& sample = state.samples[std::string(entry.key())];
    sample.since_boot = Duration(entry["nanosecondsSinceBoot"].integer_in(0, INT64_MAX));
    for (const doc::Field subject : entry["counters"].members()) {
      sample.counters[std::string(subject.key())] = doc::decode_each(subject, decode_counter);
    }
  }
  for (const doc::Field entry : root["trends"].members()) {
    state.trends[std::string(entry.key())] = {
        .settled = entry["settled"] ? std::optional(decode_status(entry["settled"])) : std::nullopt,
        .recent = doc::decode_each(entry["recent"], decode_status),
        .culprits = entry["culprits"].strings(),
        .message = entry["message"].text()};
  }
  return state;
}

void encode_state(doc::Writer& json, const State& state) {
  json.begin_object().member("apiVersion", doc::api_version).member("kind", state_kind).member("bootID", state.boot_id);
  json.key("samples").begin_object();
  for (const auto& [name, sample] : state.samples) {
    json.key(name).begin_object().member("nanosecondsSinceBoot", sample.since_boot.count());
    json.key("counters").begin_object();
    for (const auto& [subject, counters] : sample.counters) json.array_member(subject, counters);
    json.end().end();
  }
  json.end().key("trends").begin_object();
  for (const auto& [name, trend] : state.trends) {
    json.key(name).begin_object();
    if (trend.settled) json.member("settled", status_name(*trend.settled));
    json.key("recent").begin_array();
    for (const Status status : trend.recent) json.value(status_name(status));
    json.end().array_member("culprits", trend.culprits).member("message", trend.message).end();
  }
  json.end();
  encode_log_memory(json, state.kernel_log);
  json.end();
}

/// Whether `text` may be what a crash left of a state: its start, or its length in zero bytes.
bool looks_like_damaged_state(std::string_view text) {
  constexpr std::size_t longest_zeroed = 256 << 10;  // more is rather a disk image
  if (text.size() <= longest_zeroed && text.find_first_not_of('\0') == std::string_view::npos) return true;
  const std::string start = fmt::format(R"({{"apiVersion":"{}","kind":"{}")", doc::api_version, state_kind);
  return text.starts_with(start) || start.starts_with(trim(text));
}

Error not_a_state_file(const std::string& path) {
  return Error::bad_input("this is not a state file of this release, so it is left alone", {.file = path},
                          "remove it, or give --state another path");
}

}  // namespace

State StateFile::load(const std::string& boot_id) {
  std::optional<State> state = read();
  return state && state->boot_id == boot_id ? *std::move(state) : State{.boot_id = boot_id};
}

std::vector<LastingMessage> StateFile::acknowledge() {
  std::optional<State> state = read();
  if (read_failure_) throw Error::could_not_run(*read_failure_);
  if (!state)
    throw Error::bad_input("there is no state here", {.file = path_}, "give the file that the job's --state names");
  LogMemory& memory = state->kernel_log;
  const std::vector<LastingMessage> faults = memory.lasting;
  if (faults.empty() || !memory.cursor || !memory.cursor->position) return {};
  memory.acknowledge_up_to(*memory.cursor->position);
  save(*state);
  return faults;
}

void StateFile::take_up_acknowledgement(State& state) {
  if (FileStamp::of(path_) == stamp_) return;
  const std::optional<LogPosition> acknowledged = load(state.boot_id).kernel_log.acknowledged;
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

  bool is_state = looks_like_damaged_state(*text);
  try {
    const doc::Document document = doc::parse_json(*text, path_);
    const doc::Field root = document.root();
    is_state = root["apiVersion"].string("") == doc::api_version && root["kind"].string("") == state_kind;
    if (is_state) return decode_state(root);
  } catch (const Error& error) {
    if (is_state) log::warning("the saved state is damaged, and is replaced: {}", error.what());
  }
  if (!is_state) throw not_a_state_file(path_);
  return std::nullopt;
}

void StateFile::save(const State& state) {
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
