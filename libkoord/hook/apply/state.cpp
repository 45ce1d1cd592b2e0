#include "hook/apply/state.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <filesystem>

#include "doc/read.hpp"
#include "doc/writer.hpp"
#include "host/root.hpp"

namespace koord::hook {
namespace {

using host::child_path;

constexpr std::string_view journal_file = "hook-journal.json";
constexpr std::string_view paused_file = "hook-paused.json";
constexpr std::string_view paused_kind = "HookPausedPods";
constexpr std::string_view daemon_file = "hook-serve.lock";

Content read_if_present(const std::string& path) {
  Expected<std::string> text = host::read_file(path);
  if (text) return std::move(*text);
  if (text.error().number == ENOENT) return std::nullopt;
  throw Error::could_not_run("cannot read " + text.error().text());
}

void make_state_directory(const std::string& directory) {
  std::error_code error;
  if (std::filesystem::create_directories(directory, error)) {
    // Whatever the umask, nobody else may put a journal here.
    std::filesystem::permissions(directory, std::filesystem::perms(0755), error);
  }
  if (error) {
    throw Error::could_not_run(fmt::format("cannot create {}: {}", directory, error.message()),
                               "run as root, or see --state-dir");
  }
}

std::string paused_pods_text(const PausedPods& pods) {
  Output out = Output::to_memory();
  const std::unique_ptr<doc::Writer> json = doc::json_writer(out);
  json->begin_object().member("apiVersion", doc::api_version).member("kind", paused_kind);
  json->array_member("pods", pods).end();
  return out.take();
}

}  // namespace

std::string paused_pods_path(const std::string& directory) { return child_path(directory, paused_file); }

PausedPods read_paused_pods(const std::string& directory) {
  const std::string path = paused_pods_path(directory);
  const Content text = read_if_present(path);
  if (!text) return {};
  const doc::Document document = doc::parse_json(*text, path);
  const doc::Field version = document.root()["apiVersion"];
  if (version.string() != doc::api_version)
    version.fail("is not known to this release", "use the koordctl that wrote it");
  document.root()["kind"].choice({paused_kind});
  const std::vector<std::string> names = document.root()["pods"].strings();
  return {names.begin(), names.end()};
}

Journal read_journal(const std::string& directory) {
  const std::string path = child_path(directory, journal_file);
  const Content text = read_if_present(path);
  return text ? parse_journal(*text, path) : Journal();
}

StateLock::StateLock(std::string directory) : directory_(std::move(directory)) {
  make_state_directory(directory_);
  // Any user could hold a lock on the directory itself, and so stop the hooks.
  const std::string path = child_path(directory_, "hook.lock");
  lock_ = Descriptor(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  while (!lock_ || ::flock(lock_.get(), LOCK_EX) != 0) {
    if (errno == EINTR) continue;
    throw Error::could_not_run(fmt::format("cannot lock {}: {}", path, errno_text(errno)),
                               "run as root, or see --state-dir");
  }
  // What a run that was killed had not yet renamed.
  for (const std::string& name : host::list_directory(directory_).value_or(std::vector<std::string>())) {
    const bool is_ours = name.starts_with(journal_file) || name.starts_with(paused_file);
    if (is_ours && name.ends_with(".tmp")) ::unlink(child_path(directory_, name).c_str());
  }
}

Journal StateLock::journal() {
  const std::string path = child_path(directory_, journal_file);
  const Content text = read_if_present(path);
  saved_journal_ = text ? *text : journal_text({});
  return parse_journal(saved_journal_, path);
}

void StateLock::save(const Journal& journal) {
  std::string text = journal_text(journal);
  if (text == saved_journal_) return;
  replace(journal_file, text, journal.empty());
  saved_journal_ = std::move(text);
}

void StateLock::save_or_warn(const Journal& journal, Diagnostics& diagnostics) {
  try {
    save(journal);
  } catch (const Error& error) {
    diagnostics.insert({Diagnostic::Kind::warning, "", "", error.what()});
  }
}

bool StateLock::set_paused(const std::string& pod, bool paused) {
  PausedPods pods = read_paused_pods(directory_);
  if (pods.contains(pod) == paused) return false;
  if (paused) {
    pods.insert(pod);
  } else {
    pods.erase(pod);
  }
  replace(paused_file, paused_pods_text(pods), pods.empty());
  return true;
}

void StateLock::replace(std::string_view name, const std::string& text, bool is_empty) const {
  const std::string path = child_path(directory_, name);
  if (is_empty && ::unlink(path.c_str()) == 0) return;
  Output out = Output::to_file(path, 0644);
  out.write(text);
  out.finish();
}

Descriptor announce_daemon(const std::string& directory) {
  make_state_directory(directory);
  const std::string path = child_path(directory, daemon_file);
  Descriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!file) throw Error::could_not_run(fmt::format("cannot open {}: {}", path, errno_text(errno)), "run as root");
  // A run that only looks at the lock, or a daemon that is ending, holds it for a moment.
  for (int tries = 0; ::flock(file.get(), LOCK_EX | LOCK_NB) != 0; ++tries) {
    if (tries == 10) throw Error::could_not_run(fmt::format("another hook serve is running, and holds {}", path));
    ::usleep(100'000);
  }
  return file;
}

bool is_daemon_running(const std::string& directory) {
  const Descriptor file(::open(child_path(directory, daemon_file).c_str(), O_RDONLY | O_CLOEXEC));
  return file && ::flock(file.get(), LOCK_SH | LOCK_NB) != 0;
}

}  // namespace koord::hook
