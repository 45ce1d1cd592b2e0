#include "hook/apply/exec.hpp"

#include <fcntl.h>
#include <sys/wait.h>

#include <csignal>

#include "base/log.hpp"

namespace koord::hook {
namespace {

/// Waits for a byte on `barrier`, so that nothing of the command runs outside its class.
[[noreturn]] void become_command(std::vector<std::string> command, int barrier, const sigset_t& signal_mask) {
  char go = 0;
  if (::read(barrier, &go, 1) != 1) ::_exit(static_cast<int>(ExitCode::could_not_run));
  std::signal(SIGPIPE, SIG_DFL);
  std::signal(SIGXFSZ, SIG_DFL);
  ::sigprocmask(SIG_SETMASK, &signal_mask, nullptr);
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  ::execvp(arguments[0], arguments.data());
  const int number = errno;
  log::error("cannot run {}: {}", command[0], errno_text(number));
  ::_exit(number == ENOENT ? 127 : 126);
}

/// Returns the status as a shell would.
int wait_for(pid_t child, const sigset_t& signals) {
  int status = 0;
  while (::waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t signal{};
    // One from the terminal has reached the command already.
    if (::sigwaitinfo(&signals, &signal) > 0 && signal.si_signo != SIGCHLD && signal.si_code != SI_KERNEL) {
      ::kill(child, signal.si_signo);
    }
  }
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace

int run_in_class(const HostPaths& paths, const Inputs& inputs, const CommandRequest& request,
                 const std::vector<std::string>& command) {
  const TargetNode target(paths);
  sigset_t signals;
  sigset_t earlier_mask;
  ::sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2}) ::sigaddset(&signals, signal);
  std::signal(SIGCHLD, SIG_DFL);
  ::sigprocmask(SIG_BLOCK, &signals, &earlier_mask);
  const CommandClass command_class(target, inputs, request);

  int ends[2];
  if (::pipe2(ends, O_CLOEXEC) != 0) throw Error::could_not_run("cannot start a process: " + errno_text(errno));
  const Descriptor barrier(ends[0]);
  Descriptor release(ends[1]);
  const pid_t child = ::fork();
  if (child < 0) throw Error::could_not_run("cannot start a process: " + errno_text(errno));
  if (child == 0) {
    release = Descriptor();
    become_command(command, barrier.get(), earlier_mask);
  }
  try {
    command_class.admit(child);
    if (::write(release.get(), "!", 1) != 1) {
      throw Error::could_not_run("cannot start the command: " + errno_text(errno));
    }
  } catch (const Error&) {
    release = Descriptor();
    wait_for(child, signals);
    throw;
  }
  return wait_for(child, signals);
}

}  // namespace koord::hook
