#include "hook/apply/state.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <ctime>

#include "base/file_stamp.hpp"
#include "base/timestamp.hpp"
#include "doc/read.hpp"
#include "doc/writer.hpp"
#include "host/root.hpp"
#include "host/system_stats.hpp"

namespace koord::hook {
namespace {

using host::child_path;

constexpr std::string_view paused_kind = "HookPausedPods";
constexpr std::string_view journal_name = "hook-journal.json";
constexpr std::string_view writers_file = "hook.lock";
constexpr std::string_view daemon_file = "hook-serve.lock";

StateFile journal_file(const HostPaths& paths) { return {paths, journal_name}; }
StateFile paused_file(const HostPaths& paths) { return {paths, "hook-paused.json"}; }

/// Any user could hold a lock on the directory itself, and so stop the hooks.
Descriptor open_lock_file(const std::string& path) {
  Descriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (file) return file;
  throw Error::could_not_run(fmt::format("cannot lock {}: {}", path, errno_text(errno)),
                             "run as root, or see --state-dir");
}

std::string pauses_text(const Pauses& pauses) {
  Output out = Output::to_memory();
  const std::unique_ptr<doc::Writer> json = doc::json_writer(out);
  json->begin_object().member("apiVersion", doc::api_version).member("kind", paused_kind).key("pods").begin_array(true);
  for (const auto& [pod, until] : pauses) json->value(pod);
  json->end();
  if (std::ranges::any_of(pauses, [](const auto& pause) { return pause.second.has_value(); })) {
    json->key("until").begin_object();
    for (const auto& [pod, until] : pauses) {
      if (until) json->member(pod, timestamp_text(*until));
    }
    json->end();
  }
  json->end();
  return out.take();
}

}  // namespace

Pauses read_pauses(const HostPaths& paths) {
  const std::optional<StateFile::Text> text = paused_file(paths).read();
  if (!text) return {};
  const doc::Document document = doc::parse_json(text->bytes, text->path);
  const doc::Field version = document.root()["apiVersion"];
  if (version.string() != doc::api_version)
    version.fail("is not known to this release", "use the koordctl that wrote it");
  document.root()["kind"].choice({paused_kind});
  Pauses pauses;
  for (const std::string& pod : document.root()["pods"].strings()) {
    const doc::Field until = document.root()["until"][pod];
    if (!until) pauses[pod] = std::nullopt;
    if (until && until.timestamp() > std::time(nullptr)) pauses[pod] = until.timestamp();
  }
  return pauses;
}

PausedPods read_paused_pods(const HostPaths& paths) {
  PausedPods pods;
  for (const auto& [pod, until] : read_pauses(paths)) pods.insert(pod);
  return pods;
}

Journal read_journal(const HostPaths& paths) {
  const std::optional<StateFile::Text> text = journal_file(paths).read();
  return text ? parse_journal(text->bytes, text->path) : Journal();
}

bool is_journal_from_earlier_boot(const HostPaths& paths) {
  const std::string statistics = host::read_file(paths.locate(paths.proc, "/proc") + "/stat").value_or("");
  const auto boot = static_cast<std::int64_t>(host::find_counter(statistics, "btime").value_or(0));
  const FileStamp journal = FileStamp::of(child_path(paths.state_directory(), journal_name));
  return journal.exists() && journal.seconds < boot && !is_journal_in_memory(paths);
}

bool is_journal_in_memory(const HostPaths& paths) { return journal_file(paths).is_in_memory(); }

bool are_pauses_in_memory(const HostPaths& paths) { return paused_file(paths).is_in_memory(); }

StateLock::StateLock(const HostPaths& paths, WhenFull when_full) : paths_(paths), when_full_(when_full) {
  make_state_directory(paths.state_directory());
  const std::string path = child_path(paths.state_directory(), writers_file);
  lock_ = open_lock_file(path);
  while (::flock(lock_.get(), LOCK_EX) != 0) {
    if (errno != EINTR) throw Error::could_not_run(fmt::format("cannot lock {}: {}", path, errno_text(errno)));
  }
  journal_file(paths).remove_leftovers();
  paused_file(paths).remove_leftovers();
}

Journal StateLock::journal() {
  const std::optional<StateFile::Text> text = journal_file(paths_).read();
  saved_journal_ = text ? text->bytes : journal_text({});
  return text ? parse_journal(text->bytes, text->path) : Journal();
}

void StateLock::save(const Journal& journal) {
  std::string text = journal_text(journal);
  if (text == saved_journal_) return;
  if (journal.empty()) {
    journal_file(paths_).remove();
  } else {
    journal_file(paths_).write(text, when_full_);
  }
  saved_journal_ = std::move(text);
}

void StateLock::save_or_warn(const Journal& journal, Diagnostics& diagnostics) {
  try {
    save(journal);
  } catch (const Error& error) {
    diagnostics.insert({Diagnostic::Kind::warning, "", "", error.what()});
  }
}

void StateLock::pause(const std::string& pod, std::optional<std::int64_t> until) {
  Pauses pauses = read_pauses(paths_);
  pauses[pod] = until;
  save(pauses);
}

bool StateLock::resume(const std::string& pod) {
  Pauses pauses = read_pauses(paths_);
  if (pauses.erase(pod) == 0) return false;
  save(pauses);
  return true;
}

void StateLock::save(const Pauses& pauses) const {
  if (pauses.empty()) {
    paused_file(paths_).remove();
  } else {
    paused_file(paths_).write(pauses_text(pauses), when_full_);
  }
}

void StateLock::move_to_disk() const {
  journal_file(paths_).move_to_disk();
  paused_file(paths_).move_to_disk();
}

Descriptor announce_daemon(const HostPaths& paths) {
  make_state_directory(paths.state_directory());
  // Later on, the disk may have no room even for an empty file.
  open_lock_file(child_path(paths.state_directory(), writers_file));
  const std::string path = child_path(paths.state_directory(), daemon_file);
  Descriptor file = open_lock_file(path);
  // A run that only looks at the lock, or a daemon that is ending, holds it for a moment.
  for (int tries = 0; ::flock(file.get(), LOCK_EX | LOCK_NB) != 0; ++tries) {
    if (tries == 10) throw Error::could_not_run(fmt::format("another hook serve is running, and holds {}", path));
    ::usleep(100'000);
  }
  return file;
}

bool is_daemon_running(const HostPaths& paths) {
  const Descriptor file(::open(child_path(paths.state_directory(), daemon_file).c_str(), O_RDONLY | O_CLOEXEC));
  return file && ::flock(file.get(), LOCK_SH | LOCK_NB) != 0;
}

}  // namespace koord::hook
