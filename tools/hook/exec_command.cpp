#include <memory>

#include "hook/apply/exec.hpp"
#include "hook/commands.hpp"
#include "hook/options.hpp"

namespace koord::hook {
namespace {

struct ExecOptions : Options {
  std::string qos;
  std::string cpus;
  std::string group;
  std::vector<std::string> command;
};

ExitCode run_exec(const ExecOptions& options, bool has_group) {
  const auto group = has_group ? std::optional(options.group) : std::nullopt;
  const CommandRequest request = CommandRequest::parse(options.qos, options.cpus, group);
  return static_cast<ExitCode>(run_in_class(options.paths, options.sources().read_all(), request, options.command));
}

}  // namespace

void add_exec_command(cli::Command hook) {
  const auto options = std::make_shared<ExecOptions>();
  cli::Command exec = hook.subcommand("exec", "Run a host command in a QoS class");
  exec.option("--qos", "CLASS", options->qos, "Koordinator's class: BE for batch work, LS for a service")
      .one_of({"LSE", "LSR", "LS", "BE", "SYSTEM"})
      .required();
  exec.option("--cpus", "LIST", options->cpus, "Run only on these CPUs");
  const cli::Option group =
      exec.option("--core-sched-group", "GROUP", options->group, "Share cores only with this group");
  options->add_input_flags(exec);
  exec.option("--state-dir", "DIR", options->paths.state, "Where the hooks' lock is (default: /var/lib/koordctl)");
  exec.option("--kubelet-cgroup-root", "CGROUP", options->paths.kubelet_cgroup, "The kubelet's cgroupRoot");
  exec.option("command", "COMMAND", options->command, "The command and its arguments, after --").required();
  exec.examples({"koordctl hook exec --qos BE -- du -sh /var/log"});
  exec.action([options, group] { return run_exec(*options, group.given()); });
}

}  // namespace koord::hook
