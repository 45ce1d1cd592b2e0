#include <algorithm>
#include <memory>

#include "base/log.hpp"
#include "base/text.hpp"
#include "hook/apply.hpp"
#include "hook/commands.hpp"
#include "hook/report.hpp"
#include "hook/sources.hpp"
#include "hook/state.hpp"

namespace koord::hook {
namespace {

struct ChangeOptions : Options {
  bool check = false;
  bool dry_run = false;
  std::string assumed_layout;
  std::string pod;
};

ExitCode report(const Plan& plan, const Machine& machine, const ChangeOptions& options) {
  for (const Note& note : plan.notes) note.log();
  for (const Change& change : plan.changes) {
    if (change.outcome != Change::Outcome::refused) continue;
    log::error("{}: cannot write {}: {}", change.subject, machine.path(change.where), change.error);
  }
  Output out = Output::to_stdout();
  (options.wants_json() ? write_plan_json : write_plan_table)(out, plan, machine);
  out.finish();
  const bool is_bad =
      has_problem(plan.notes) || plan.count(Change::Outcome::refused) > 0 || (options.check && !plan.changes.empty());
  return is_bad ? ExitCode::bad_verdict : ExitCode::good;
}

Inputs read_required_inputs(const Options& options) {
  if (!options.has_input()) throw Error::bad_input("there is no input", {}, "give -f, --kubelet-url or --kube-api");
  return read_all(options);
}

Plan make_plan(const Machine& machine, const Settings& settings, const Inputs& inputs) {
  Notes notes;
  const PodList pods = list_of(inputs.pods);
  const NodeState node = describe_node(settings, inputs, pods, machine, machine.cpu_facts(notes), notes);
  Plan plan = plan_node(machine, node, pods,
                        machine.is_imagined ? PausedPods() : read_paused_pods(machine.paths.state_directory()));
  plan.notes.merge(notes);
  return plan;
}

/// A node that is named, and none of whose pods is here, is some other machine.
Machine machine_to_plan_for(const ChangeOptions& options, const Inputs& inputs) {
  const HostPaths paths = options.host_paths();
  const std::string& assumed = options.assumed_layout;
  if (assumed.empty() && (options.node.empty() || options.check)) return Machine(paths);
  if (assumed.empty()) {
    try {
      Machine machine(paths);
      const bool is_pointed_at = !paths.root.empty() || !paths.cgroups.empty();
      const auto is_here = [&](const Pod& pod) {
        return !pod.uid.empty() && machine.tree.exists(host::Controller::cpu, cgroup_of(pod, machine.layout));
      };
      if (machine.has_kubepods && (is_pointed_at || std::any_of(inputs.pods.begin(), inputs.pods.end(), is_here))) {
        return machine;
      }
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::bad_input) throw;
    }
  }
  return {assumed.starts_with("v1") ? host::CgroupVersion::v1 : host::CgroupVersion::v2,
          !assumed.ends_with("cgroupfs")};
}

ExitCode run_plan(const ChangeOptions& options) {
  const Settings settings = options.settings();
  const Inputs inputs = read_required_inputs(options);
  const Machine machine = machine_to_plan_for(options, inputs);
  machine.require_kubepods();
  Plan plan = make_plan(machine, settings, inputs);
  if (machine.is_imagined) {
    plan.notes.insert({Note::Kind::assumed, "", "",
                       fmt::format("a host with cgroup {}, the {} driver, containerd and every kernel feature; see "
                                   "--assume. Names in <> stand for ids yet to be given",
                                   machine.tree.mode(), machine.layout.driver())});
  }
  return report(plan, machine, options);
}

ExitCode run_apply(const ChangeOptions& options) {
  const Settings settings = options.settings();
  const Inputs inputs = read_required_inputs(options);
  const Machine machine(options.host_paths());
  machine.require_kubepods();
  return report(apply(machine, [&] { return make_plan(machine, settings, inputs); }), machine, options);
}

std::string full_pod_name(const std::string& word) {
  const std::string name = word.find('/') == std::string::npos ? "default/" + word : word;
  if (split(name, "/").size() == 2 && host::is_safe_path(name)) return name;
  throw Error::bad_input(fmt::format("\"{}\" is not a pod's NAMESPACE/NAME", word));
}

ExitCode run_undo(const ChangeOptions& options) {
  const std::string pod = options.pod.empty() ? "" : full_pod_name(options.pod);
  const Machine machine(options.host_paths());
  Plan plan = undo(machine, pod, options.dry_run);
  const std::string state = machine.paths.state_directory();
  if (is_daemon_running(state) && !read_paused_pods(state).contains(pod)) {
    plan.notes.insert({Note::Kind::warning, "", "",
                       "hook serve is running, and will make its changes again; stop it, or pause the pod"});
  }
  return report(plan, machine, options);
}

ExitCode run_pause(const ChangeOptions& options, bool paused) {
  const std::string pod = full_pod_name(options.pod);
  const std::string state = options.host_paths().state_directory();
  const bool has_changed = StateLock(state).set_paused(pod, paused);
  if (!has_changed && !paused) {
    const PausedPods others = read_paused_pods(state);
    log::warning("{} was not paused{}{}", pod, others.empty() ? "" : "; these are: ", join(others, ", "));
  }
  Output out = Output::to_stdout();
  out.print("{} is {}.\n", pod, paused ? "paused: the hooks leave its cgroups alone" : "under the hooks");
  out.finish();
  return ExitCode::good;
}

}  // namespace

void add_change_commands(cli::Command hook) {
  const auto options = std::make_shared<ChangeOptions>();
  const auto add_planning_flags = [&](cli::Command command) {
    options->add_input_flags(command);
    options->add_gate_flags(command);
    options->add_output_flag(command);
    options->add_host_flags(command);
  };

  cli::Command plan = hook.subcommand("plan", "Show what the hooks would change, and why");
  const cli::Option check = plan.flag("--check", options->check, "Exit with 1 if anything differs");
  plan.option("--assume", "LAYOUT", options->assumed_layout, "Plan for a host that is not at hand")
      .one_of({"v2-systemd", "v2-cgroupfs", "v1-systemd", "v1-cgroupfs"})
      .excludes(check);
  add_planning_flags(plan);
  plan.action([options] { return run_plan(*options); });

  cli::Command apply = hook.subcommand("apply", "Make those changes, and record them");
  add_planning_flags(apply);
  apply.action([options] { return run_apply(*options); });

  cli::Command undo = hook.subcommand("undo", "Take back the recorded changes");
  undo.option("--pod", "NAMESPACE/NAME", options->pod, "Only this pod's");
  undo.flag("--dry-run", options->dry_run, "Only show them");
  options->add_output_flag(undo);
  options->add_host_flags(undo);
  undo.action([options] { return run_undo(*options); });

  for (const bool paused : {true, false}) {
    cli::Command command = paused ? hook.subcommand("pause", "Leave one pod's cgroups alone")
                                  : hook.subcommand("resume", "End a pod's pause");
    command.option("pod", "NAMESPACE/NAME", options->pod, "The pod").required();
    options->add_state_flags(command);
    command.action([options, paused] { return run_pause(*options, paused); });
  }
}

}  // namespace koord::hook
