// hook exec: a command in a cgroup of its own, beside kubepods.

#include <fcntl.h>
#include <sys/wait.h>

#include <csignal>
#include <memory>

#include "base/log.hpp"
#include "hook/command_class.hpp"
#include "hook/commands.hpp"
#include "hook/sources.hpp"

namespace koord::hook {
namespace {

struct ExecOptions : Options {
  std::string qos;
  std::string cpus;
  std::string group;
  std::vector<std::string> command;
};

/// Waits for a byte on `gate`, so that nothing of the command runs outside its class.
[[noreturn]] void become_command(std::vector<std::string> command, int gate, const sigset_t& signal_mask) {
  char go = 0;
  if (::read(gate, &go, 1) != 1) ::_exit(static_cast<int>(ExitCode::could_not_run));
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

CommandRequest request_of(const ExecOptions& options, bool has_group) {
  CommandRequest request{.qos = parse_qos(options.qos)};
  const std::optional<CpuSet> cpus = CpuSet::parse(options.cpus);
  if (!cpus) throw Error::bad_input(fmt::format("--cpus: \"{}\" is not a CPU list such as 0-3,8", options.cpus));
  if (cpus->empty() && (request.qos == Qos::lse || request.qos == Qos::lsr)) {
    throw Error::bad_input(fmt::format("--qos {} needs --cpus", options.qos));
  }
  request.cpus = *cpus;
  if (has_group && !options.group.empty() && (!host::is_safe_name(options.group) || options.group.size() > 63)) {
    throw Error::bad_input(fmt::format("--core-sched-group: \"{}\" is not a label value", options.group));
  }
  if (has_group) request.group = options.group;
  return request;
}

ExitCode run_exec(const ExecOptions& options, bool has_group) {
  const CommandRequest request = request_of(options, has_group);
  const Inputs inputs = read_all(options);
  const Machine machine(options.paths);

  sigset_t signals, earlier_mask;
  ::sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2}) ::sigaddset(&signals, signal);
  std::signal(SIGCHLD, SIG_DFL);
  ::sigprocmask(SIG_BLOCK, &signals, &earlier_mask);
  const CommandClass place(machine, inputs, request);

  int ends[2];
  const pid_t child = ::pipe2(ends, O_CLOEXEC) == 0 ? ::fork() : -1;
  if (child < 0) throw Error::could_not_run("cannot start a process: " + errno_text(errno));
  const Descriptor gate(ends[0]);
  Descriptor opener(ends[1]);
  if (child == 0) {
    opener = Descriptor();
    become_command(options.command, gate.get(), earlier_mask);
  }
  try {
    place.admit(child);
    if (::write(opener.get(), "!", 1) != 1)
      throw Error::could_not_run("cannot start the command: " + errno_text(errno));
  } catch (const Error&) {
    opener = Descriptor();
    wait_for(child, signals);
    throw;
  }
  return static_cast<ExitCode>(wait_for(child, signals));
}

}  // namespace

void add_exec_command(cli::Command hook) {
  const auto options = std::make_shared<ExecOptions>();
  cli::Command exec = hook.subcommand("exec", "Run a host command in a QoS class");
  exec.option("--qos", "CLASS", options->qos, "The class").one_of({"LSE", "LSR", "LS", "BE", "SYSTEM"}).required();
  exec.option("--cpus", "LIST", options->cpus, "Run only on these CPUs");
  const cli::Option group =
      exec.option("--core-sched-group", "GROUP", options->group, "Share cores only with this group");
  options->add_input_flags(exec);
  exec.option("--state-dir", "DIR", options->paths.state, "Where the hooks' lock is (default: /var/lib/koordctl)");
  exec.option("--kubelet-cgroup-root", "CGROUP", options->paths.kubelet_cgroup, "The kubelet's cgroupRoot");
  exec.option("command", "COMMAND", options->command, "The command and its arguments, after --").required();
  exec.action([options, group] { return run_exec(*options, group.given()); });
}

}  // namespace koord::hook
