#include <algorithm>
#include <memory>

#include "hook/apply/state.hpp"
#include "hook/commands.hpp"
#include "hook/options.hpp"
#include "hook/report/doctor.hpp"
#include "hook/report/explanation.hpp"
#include "hook/report/live_tree.hpp"
#include "hook/report/plan_report.hpp"
#include "hook/report/ranking.hpp"

namespace koord::hook {
namespace {

struct LookOptions : Options {
  std::string pod;
  bool shows_paths = false;
  Duration interval{};
};

ObservedNode observe(const Options& options) {
  const bool has_settings = !options.feature_gates.empty() || options.hook_settings.keeps_quota_with_cpuset;
  const Settings settings = options.settings();
  return {options.host_paths(), options.has_input() ? std::optional(options.sources().read_all()) : std::nullopt,
          has_settings ? std::optional(settings) : std::nullopt};
}

ExitCode run_explain(const LookOptions& options) {
  const std::string pod = parse_pod_name(options.pod);
  const ObservedNode node = observe(options);
  const Explanation explanation = explain_pod(node, pod);
  log_diagnostics(explanation.plan, node.target);
  Output out = Output::to_stdout();
  if (options.wants_json()) {
    write_explanation_json(out, explanation, node.target);
  } else {
    write_explanation_table(out, explanation, node.target, options.shows_paths);
  }
  out.finish();
  return ExitCode::good;
}

ExitCode run_top(const LookOptions& options) {
  const std::vector<RankedPod> pods = rank_pods(observe(options), options.interval);
  Output out = Output::to_stdout();
  if (options.wants_json()) {
    write_ranking_json(out, pods);
  } else {
    write_ranking_table(out, pods);
  }
  out.finish();
  return ExitCode::good;
}

ExitCode run_show(const Options& options) {
  const Inputs inputs = options.sources().read_all();
  const TargetNode target(options.host_paths());
  target.require_kubepods();
  const std::vector<LiveCgroup> qos_cgroups =
      read_live_tree(target, list_of(inputs.pods), read_paused_pods(target.paths));
  Output out = Output::to_stdout();
  if (options.wants_json()) {
    write_tree_json(out, qos_cgroups, target);
  } else {
    write_tree_table(out, qos_cgroups, target);
  }
  out.finish();
  return ExitCode::good;
}

ExitCode run_doctor(const Options& options) {
  const std::vector<Finding> findings = examine(observe(options), options.nri_socket_path());
  Output out = Output::to_stdout();
  if (options.wants_json()) {
    write_findings_json(out, findings);
  } else {
    write_findings_table(out, findings);
  }
  out.finish();
  const auto has_failed = [](const Finding& finding) { return finding.status == Finding::Status::failed; };
  return std::ranges::any_of(findings, has_failed) ? ExitCode::bad_verdict : ExitCode::good;
}

}  // namespace

void add_look_commands(cli::Command hook) {
  const auto options = std::make_shared<LookOptions>();
  const auto add_looking_flags = [&](cli::Command command) {
    options->add_input_flags(command);
    options->add_output_flag(command);
    options->add_host_flags(command);
  };

  cli::Command show = hook.subcommand("show", "Show the pods' cgroups with their live values");
  add_looking_flags(show);
  show.examples({"koordctl hook show --kube-api"});
  show.action([options] { return run_show(*options); });

  cli::Command explain = hook.subcommand("explain", "Show where a pod's values come from, and what they do to it");
  explain.option("pod", "NAMESPACE/NAME", options->pod, "The pod").required();
  explain.flag("--paths", options->shows_paths, "Also show each file");
  add_looking_flags(explain);
  options->add_hook_flags(explain);
  explain.examples({"koordctl hook explain shop/web"});
  explain.action([options] { return run_explain(*options); });

  cli::Command top = hook.subcommand("top", "Rank the pods by OOM kills, throttling and pressure");
  top.option("--interval", "DURATION", options->interval, "Watch for this long, and count only what happens meanwhile");
  add_looking_flags(top);
  top.examples({"koordctl hook top --interval 5s"});
  top.action([options] { return run_top(*options); });

  cli::Command doctor = hook.subcommand("doctor", "Say what this node supports, and how to fix what it does not");
  add_looking_flags(doctor);
  options->add_hook_flags(doctor);
  options->add_nri_socket_flags(doctor);
  doctor.examples({"koordctl hook doctor"});
  doctor.action([options] { return run_doctor(*options); });
}

}  // namespace koord::hook
