#include "base/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <optional>
#include <thread>

#include "base/platform.hpp"

namespace koord {
namespace {

/// The children's own process groups, where a signal handler can read them. 0 is a free place.
std::atomic<pid_t> child_groups[256];

/// Lists a process group in `child_groups` while it lives.
class ListedGroup {
 public:
  explicit ListedGroup(pid_t group) {
    for (std::atomic<pid_t>& place : child_groups) {
      if (pid_t free = 0; place.compare_exchange_strong(free, group)) {
        place_ = &place;
        return;
      }
    }
  }
  ListedGroup(const ListedGroup&) = delete;
  ~ListedGroup() {
    if (place_ != nullptr) *place_ = 0;
  }

 private:
  std::atomic<pid_t>* place_ = nullptr;
};

void kill_child_groups_and_die(int signal) {
  for (const pid_t group : child_groups) {
    if (group != 0) ::kill(-group, SIGKILL);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

std::vector<std::string> environment_with(const std::vector<std::string>& additions) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  for (const std::string& addition : additions) {
    const std::string name = addition.substr(0, addition.find('=')) + "=";
    std::erase_if(entries, [&](const std::string& entry) { return entry.starts_with(name); });
    entries.push_back(addition);
  }
  return entries;
}

std::vector<char*> null_terminated(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

Expected<pid_t> spawn_child(const Child& child, Descriptor output) {
  std::vector<std::string> words = child.command;
  std::vector<std::string> environment = environment_with(child.environment);
  const std::vector<char*> arguments = null_terminated(words);
  const std::vector<char*> variables = null_terminated(environment);

  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_adddup2(&files, output.get(), STDOUT_FILENO);
  if (!child.shares_stdin) ::posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!child.shares_stderr) ::posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);

  // We ignore SIGPIPE, and the daemons block SIGTERM. The child must inherit neither.
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t signals;
  ::sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  ::sigfillset(&signals);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  const int group_flag = child.has_own_process_group ? POSIX_SPAWN_SETPGROUP : 0;
  ::posix_spawnattr_setflags(&attributes,
                             static_cast<short>(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | group_flag));

  // If our own parent left SIGCHLD ignored, the kernel would throw the exit status away.
  std::signal(SIGCHLD, SIG_DFL);
  pid_t pid = 0;
  const int error = ::posix_spawnp(&pid, arguments[0], &files, &attributes, arguments.data(), variables.data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&files);
  if (error != 0) return system_error(child.command.front(), error);
  return pid;
}

/// Our end of a child's standard output.
class ChildOutput {
 public:
  ChildOutput(Descriptor pipe, std::size_t most) : pipe_(std::move(pipe)), most_(most) {}

  /// Reads one block, if it comes within `wait_ms`. Returns whether it did.
  bool read_block(int wait_ms) {
    // A child that has closed its output is usually about to exit, so the wait is then short.
    pollfd ready{.fd = pipe_.get(), .events = POLLIN};
    if (::poll(&ready, 1, pipe_ ? wait_ms : std::min(wait_ms, 2)) <= 0) return false;
    char block[4096];
    const ssize_t count = ::read(pipe_.get(), block, sizeof block);
    if (count == 0) pipe_ = Descriptor();
    if (count <= 0) return false;
    const std::size_t kept = std::min<std::size_t>(count, most_ - text_.size());
    text_.append(block, kept);
    if (kept < static_cast<std::size_t>(count)) has_overflowed_ = true;
    return true;
  }

  /// Reads what is already in the pipe.
  void read_rest() {
    while (!has_overflowed_ && read_block(0)) continue;
  }

  bool has_overflowed() const { return has_overflowed_; }
  std::string take() { return std::move(text_); }

 private:
  Descriptor pipe_;
  std::size_t most_;
  std::string text_;
  bool has_overflowed_ = false;
};

std::optional<ChildResult::End> reason_to_kill(const Child& child, const ChildOutput& output) {
  if (child.is_killed_for_more_output && output.has_overflowed()) return ChildResult::End::printed_too_much;
  if (child.cancelled != nullptr && *child.cancelled) return ChildResult::End::cancelled;
  if (std::chrono::steady_clock::now() >= child.deadline) return ChildResult::End::timed_out;
  return std::nullopt;
}

void reap_child(pid_t pid) {
  while (::waitpid(pid, nullptr, 0) < 0 && errno == EINTR) continue;
}

void kill_child(const Child& child, pid_t pid) {
  ::kill(child.has_own_process_group ? -pid : pid, SIGKILL);
  if (child.is_awaited_after_kill) {
    reap_child(pid);
  } else {
    std::thread(reap_child, pid).detach();
  }
}

}  // namespace

Expected<ChildResult> run_child(const Child& child) {
  int ends[2];
  if (platform::open_pipe(ends) != 0) return system_error("pipe", errno);
  ChildOutput output(Descriptor{ends[0]}, child.most_output);
  const Expected<pid_t> pid = spawn_child(child, Descriptor(ends[1]));
  if (!pid) return tl::unexpected(pid.error());
  std::optional<ListedGroup> group;
  if (child.has_own_process_group) group.emplace(*pid);

  // The pipe's end is no sign of the child's: a browser or a daemon that it started may hold the pipe open.
  int status = 0;
  while (::waitpid(*pid, &status, WNOHANG) != *pid) {
    if (const std::optional<ChildResult::End> reason = reason_to_kill(child, output)) {
      kill_child(child, *pid);
      return ChildResult{.end = *reason, .output = output.take()};
    }
    output.read_block(20);
  }
  output.read_rest();
  if (child.is_killed_for_more_output && output.has_overflowed()) {
    return ChildResult{.end = ChildResult::End::printed_too_much, .output = output.take()};
  }
  if (WIFSIGNALED(status)) return ChildResult{ChildResult::End::signalled, WTERMSIG(status), output.take()};
  return ChildResult{ChildResult::End::exited, WEXITSTATUS(status), output.take()};
}

void end_children_on_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // nohup, and a shell that runs us in the background, have asked for it to be ignored.
    if (std::signal(signal, kill_child_groups_and_die) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

}  // namespace koord
