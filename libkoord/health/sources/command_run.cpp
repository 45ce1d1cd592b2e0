#include "health/sources/command_run.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include <atomic>
#include <csignal>

namespace koord::health {
namespace {

/// The process groups under way, where a signal handler can read them. 0 is a free place.
std::atomic<pid_t> running_groups[256];

class RunningGroup {
 public:
  explicit RunningGroup(pid_t group) {
    for (std::atomic<pid_t>& place : running_groups) {
      if (pid_t free = 0; place.compare_exchange_strong(free, group)) {
        place_ = &place;
        return;
      }
    }
  }
  RunningGroup(const RunningGroup&) = delete;
  ~RunningGroup() {
    if (place_ != nullptr) *place_ = 0;
  }

 private:
  std::atomic<pid_t>* place_ = nullptr;
};

void kill_commands_and_die(int signal) {
  for (const pid_t group : running_groups) {
    if (group != 0) ::kill(-group, SIGKILL);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

Expected<pid_t> spawn(std::vector<std::string> words, int output) {
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  ::posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  // If it got ours, a command that cannot be killed would keep our caller waiting.
  ::posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t signals;
  ::sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  ::sigfillset(&signals);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t child = 0;
  const int error = ::posix_spawnp(&child, arguments[0], &files, &attributes, arguments.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&files);
  if (error != 0) return system_error(words[0], error);
  return child;
}

/// Reads what comes within `wait_ms`, and closes the pipe at its end.
void collect(Descriptor& pipe, std::string& output, int wait_ms) {
  constexpr std::size_t most_kept = 4096;
  pollfd ready{.fd = pipe.get(), .events = POLLIN};
  if (::poll(&ready, 1, pipe ? wait_ms : std::min(wait_ms, 2)) <= 0) return;
  char block[most_kept];
  const ssize_t count = ::read(pipe.get(), block, sizeof block);
  if (count > 0) output.append(block, std::min<std::size_t>(count, most_kept - output.size()));
  if (count == 0) pipe = Descriptor();
}

}  // namespace

Expected<CommandRun> run_command(const std::vector<std::string>& words, Deadline deadline) {
  int ends[2];
  if (::pipe2(ends, O_CLOEXEC) != 0) return system_error("pipe", errno);
  Descriptor pipe(ends[0]);
  const Expected<pid_t> child = spawn(words, Descriptor(ends[1]).get());
  if (!child) return tl::unexpected(child.error());
  const RunningGroup group(*child);

  // The pipe's end is no sign of the command's: something that it left running may hold the pipe.
  CommandRun run;
  while (Clock::now() < deadline) {
    collect(pipe, run.output, 20);
    if (int status = 0; ::waitpid(*child, &status, WNOHANG) == *child) {
      collect(pipe, run.output, 0);
      run.wait_status = status;
      return run;
    }
  }
  ::kill(-*child, SIGKILL);
  // If it resists, this blocks, and so no second one is started.
  while (::waitpid(*child, nullptr, 0) < 0 && errno == EINTR) continue;
  return run;
}

void end_commands_on_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // nohup, and a shell that runs us in the background, have asked for it to be ignored.
    if (std::signal(signal, kill_commands_and_die) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

}  // namespace koord::health
