#include <memory>

#include "base/timestamp.hpp"
#include "hook/apply/pause.hpp"
#include "hook/apply/single_pass.hpp"
#include "hook/apply/undo.hpp"
#include "hook/commands.hpp"
#include "hook/options.hpp"
#include "hook/report/plan_report.hpp"

namespace koord::hook {
namespace {

struct ChangeOptions : Options {
  bool check = false;
  bool dry_run = false;
  bool force = false;
  bool shows_paths = false;
  Duration pause_length{};
  std::string assumed_layout;
  std::string pod;
};

ExitCode print_plan(const Plan& plan, const TargetNode& target, const ChangeOptions& options) {
  log_diagnostics(plan, target);
  Output out = Output::to_stdout();
  if (options.wants_json()) {
    write_plan_json(out, plan, target);
  } else {
    write_plan_table(out, plan, target, options.shows_paths);
  }
  out.finish();
  const bool is_bad = plan.has_failed() || (options.check && !plan.changes.empty());
  return is_bad ? ExitCode::bad_verdict : ExitCode::good;
}

Inputs read_required_inputs(const Options& options) {
  if (!options.has_input()) throw Error::bad_input("there is no input", {}, "give -f, --kubelet-url or --kube-api");
  return options.sources().read_all();
}

ExitCode run_plan(const ChangeOptions& options) {
  const Settings settings = options.settings();
  PlanRequest request{.paths = options.host_paths(), .names_node = !options.node.empty(), .is_check = options.check};
  if (const std::string& layout = options.assumed_layout; !layout.empty()) {
    request.assumed = {.version = layout.starts_with("v1") ? host::CgroupVersion::v1 : host::CgroupVersion::v2,
                       .is_systemd = layout.ends_with("systemd")};
  }
  const PassResult result = plan_once(request, settings, read_required_inputs(options));
  return print_plan(result.plan, result.target, options);
}

ExitCode run_apply(const ChangeOptions& options) {
  const Settings settings = options.settings();
  const PassResult result = apply_once(options.host_paths(), settings, read_required_inputs(options));
  return print_plan(result.plan, result.target, options);
}

ExitCode run_undo(const ChangeOptions& options, bool names_pod) {
  const auto pod = names_pod ? std::optional(parse_pod_name(options.pod)) : std::nullopt;
  const TargetNode target(options.host_paths());
  return print_plan(undo(target, pod, options.dry_run), target, options);
}

ExitCode print_pod_state(const std::string& pod, std::string_view state) {
  Output out = Output::to_stdout();
  out.print("{} is {}.\n", pod, state);
  out.finish();
  return ExitCode::good;
}

ExitCode run_pause(const ChangeOptions& options, bool has_length) {
  const std::string pod = parse_pod_name(options.pod);
  const auto length = has_length ? std::optional(options.pause_length) : std::nullopt;
  const std::optional<std::int64_t> until = pause_pod(options.host_paths(), pod, options.force, length);
  const std::string end = until ? " until " + timestamp_text(*until) : "";
  return print_pod_state(pod, "paused" + end + ": the hooks leave its cgroups alone");
}

ExitCode run_resume(const ChangeOptions& options) {
  const std::string pod = parse_pod_name(options.pod);
  resume_pod(options.host_paths(), pod);
  return print_pod_state(pod, "under the hooks");
}

}  // namespace

void add_change_commands(cli::Command hook) {
  const auto options = std::make_shared<ChangeOptions>();
  const auto add_report_flags = [&](cli::Command command) {
    options->add_output_flag(command);
    command.flag("--paths", options->shows_paths, "Also show each file, with the kernel's own values");
  };
  const auto add_planning_flags = [&](cli::Command command) {
    options->add_input_flags(command);
    options->add_hook_flags(command);
    add_report_flags(command);
    options->add_host_flags(command);
  };

  cli::Command plan = hook.subcommand("plan", "Show what the hooks would change, and why");
  const cli::Option check = plan.flag("--check", options->check, "Exit with 1 if anything would change");
  plan.option("--assume", "LAYOUT", options->assumed_layout,
              "Plan for another node, whose cgroups are laid out like this")
      .one_of({"v2-systemd", "v2-cgroupfs", "v1-systemd", "v1-cgroupfs"})
      .excludes(check);
  add_planning_flags(plan);
  plan.examples({"koordctl hook plan --kube-api", "koordctl hook plan -f colocation.yaml --node node1"});
  plan.action([options] { return run_plan(*options); });

  cli::Command apply = hook.subcommand("apply", "Make the planned changes, and record the old values");
  add_planning_flags(apply);
  apply.examples({"koordctl hook apply --kube-api"});
  apply.action([options] { return run_apply(*options); });

  cli::Command undo = hook.subcommand("undo", "Put the recorded values back");
  const cli::Option pod = undo.option("--pod", "NAMESPACE/NAME", options->pod, "Undo only this pod's changes");
  undo.flag("--dry-run", options->dry_run, "Show what would be put back, and change nothing");
  add_report_flags(undo);
  options->add_host_flags(undo);
  undo.examples({"koordctl hook undo --dry-run"});
  undo.action([options, pod] { return run_undo(*options, pod.given()); });

  cli::Command pause = hook.subcommand("pause", "Leave one pod's cgroups alone");
  pause.option("pod", "NAMESPACE/NAME", options->pod, "The pod").required();
  pause.flag("--force", options->force, "Pause it even if the node has no such pod yet");
  const cli::Option length = pause.option("--for", "DURATION", options->pause_length, "End the pause after this long");
  options->add_state_flags(pause);
  pause.examples({"koordctl hook pause shop/web --for 30m"});
  pause.action([options, length] { return run_pause(*options, length.given()); });

  cli::Command resume = hook.subcommand("resume", "End a pod's pause");
  resume.option("pod", "NAMESPACE/NAME", options->pod, "The pod").required();
  options->add_state_flags(resume);
  resume.examples({"koordctl hook resume shop/web"});
  resume.action([options] { return run_resume(*options); });
}

}  // namespace koord::hook
