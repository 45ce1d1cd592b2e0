#include <algorithm>
#include <memory>

#include "hook/commands.hpp"
#include "hook/doctor.hpp"
#include "hook/live_tree.hpp"
#include "hook/sources.hpp"
#include "hook/state.hpp"

namespace koord::hook {
namespace {

ExitCode run_show(const Options& options) {
  const Inputs inputs = read_all(options);
  const Machine machine(options.host_paths());
  machine.require_kubepods();
  const std::vector<LiveCgroup> tiers =
      read_live_tree(machine, list_of(inputs.pods), read_paused_pods(machine.paths.state_directory()));
  Output out = Output::to_stdout();
  (options.wants_json() ? write_tree_json : write_tree_table)(out, tiers, machine);
  out.finish();
  return ExitCode::good;
}

ExitCode run_doctor(const Options& options) {
  const std::vector<Finding> findings = examine(Machine(options.host_paths()), options.nri_socket_path());
  Output out = Output::to_stdout();
  (options.wants_json() ? write_findings_json : write_findings_table)(out, findings);
  out.finish();
  const auto has_failed = [](const Finding& finding) { return finding.status == Finding::Status::failed; };
  return std::any_of(findings.begin(), findings.end(), has_failed) ? ExitCode::bad_verdict : ExitCode::good;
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
