#include <algorithm>
#include <memory>

#include "hook/apply/state.hpp"
#include "hook/commands.hpp"
#include "hook/options.hpp"
#include "hook/report/doctor.hpp"
#include "hook/report/live_tree.hpp"

namespace koord::hook {
namespace {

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
  const std::vector<Finding> findings = examine(TargetNode(options.host_paths()), options.nri_socket_path());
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
  const auto options = std::make_shared<Options>();

  cli::Command show = hook.subcommand("show", "Show the pods' cgroups with their live values");
  options->add_input_flags(show);
  options->add_output_flag(show);
  options->add_host_flags(show);
  show.action([options] { return run_show(*options); });

  cli::Command doctor = hook.subcommand("doctor", "Say what this node supports, and how to fix what it does not");
  options->add_output_flag(doctor);
  options->add_host_flags(doctor);
  options->add_nri_socket_flags(doctor);
  doctor.action([options] { return run_doctor(*options); });
}

}  // namespace koord::hook
