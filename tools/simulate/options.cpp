#include "simulate/options.hpp"

#include <cstdlib>

#include "base/log.hpp"
#include "sim/commands/autoscaling.hpp"
#include "simulate/progress.hpp"

namespace koord::simulate {

cli::Command verdict_group(cli::Command command) { return command.group("Verdict and output"); }

cli::Command advanced_group(cli::Command command) { return command.brief_group("Advanced"); }

void add_config_options(cli::Command command, sim::ConfigOptions& options) {
  command.option("--kube-version", "1.N", options.kube_version,
                 "The release of Kubernetes to model (default: the input's)");
  cli::Command advanced = advanced_group(command);
  advanced.option("--feature-gates", "NAME=BOOL,...", options.feature_gates, "The control plane's feature gates");
  advanced.option("--plugin", "FILE", options.plugin_files, "A Lua script that adds or changes scheduler plugins");
  cli::Command verdict = verdict_group(command);
  verdict.option("--assume", "CODE", options.assumed_codes, "Accept the gap or the warning that has this code");
  verdict.flag("--strict", options.strict, "Exit with 1 on any warning that is not accepted");
  options.on_script_stall = [](const Error& stall) {
    log::error("{}", stall.what());
    std::_Exit(static_cast<int>(stall.exit_code()));
  };
}

void Question::add_to(cli::Command command, const std::vector<std::string>& more_formats) {
  command.has_own_manual_page();
  add_input_options(command.group("Input"));
  add_change_options(command.group("Changes to the cluster"));
  add_config_options(command.group("Input"), options_);
  add_advanced_options(advanced_group(command));
  std::vector<std::string> formats{"text", "wide", "json", "yaml", "markdown", "html", "junit"};
  formats.insert(formats.end(), more_formats.begin(), more_formats.end());
  cli::Command verdict = verdict_group(command);
  seed_ = verdict.option("--seed", "N", options_.seed, "Let N alone decide ties and the order of pods");
  verdict.option("-o,--output", "FORMAT", format_, "The form of the result").one_of(formats);
  verdict.output_file("--output-file", output_file_, "Write the result here, whole or not at all");
}

void Question::add_input_options(cli::Command command) {
  command.option("-f,--file", "PATH", options_.files, "Manifests or a cluster dump: files, directories, or - for stdin")
      .several();
  command.option("-n,--namespace", "NAMESPACE", options_.ns, "The namespace of the manifests that name none");
  command.option("--config", "FILE", options_.config_file, "The scheduler's KubeSchedulerConfiguration");
  command.option("--autoscale", "FILE", options_.pools_file, "Node pools that may grow and shrink, with their prices");
}

void Question::add_change_options(cli::Command command) {
  command.option("--scale", "NAMESPACE/NAME=N", options_.scaled, "Give this workload N replicas");
  command.option("--hpa", "REPLICAS", options_.hpa, "The replicas of workloads that have an autoscaler")
      .one_of({"min", "current", "max"});
  command.option("--restart", "NAMESPACE/NAME", options_.restarted, "Roll this workload out again");
  command.option("--delete", "KIND/NAMESPACE/NAME", options_.deleted, "Delete this object, and all that it owns");
  command.option("--prune", "SELECTOR", options_.pruned,
                 "Delete the dump's objects with these labels that no manifest has");
  command.option("--drain", "SELECTOR", options_.drained, "Drain these nodes, as kubectl drain does");
  command.option("--loss", "KIND", options_.loss, "What becomes of the nodes that are taken away")
      .one_of({"cordoned", "removed", "unreachable"});
}

void Question::add_advanced_options(cli::Command command) {
  command.option("--workload-kinds", "FILE", options_.workload_kind_files,
                 "Which pods your operators make of their objects");
  command.option("--max-age", "DURATION", options_.max_age, "Refuse a dump that is older than this, such as 24h");
  command
      .option("--arrival", "MODE", options_.arrival,
              "Queue all pods by priority and retry, or give each one verdict in turn")
      .one_of({"together", "one-by-one"});
  command.flag("--extended-resource-toleration", options_.tolerates_extended_resources,
               "Admit pods as the plugin ExtendedResourceToleration does");
  command.flag("--afresh", options_.afresh, "Take the running pods off their nodes, and place them too");
  command.flag("--allow-extenders", options_.allow_extenders,
               "Call the configuration's HTTP extenders, except to bind");
  command.flag("--plain", options_.plain, "Use the plain code in place of the fast: slower, with the same result");
}

void Question::add_expect_to(cli::Command command) {
  verdict_group(command).option("--expect", "FILE", options_.expect_file, "Let these expectations decide the verdict");
}

ExitCode Question::run(const std::function<sim::Answer(const sim::CommonOptions&)>& ask) {
  Output out = Output::to_file(output_file_);
  Progress progress;
  options_.format = sim::format_named(format_);
  options_.has_seed = seed_->given();
  options_.arguments = arguments;
  options_.on_progress = [&](std::size_t done, std::size_t total) { progress.show("placing pods", done, total); };
  // It is never destroyed: freeing a large cluster piece by piece can take as long as scheduling it.
  static const sim::Answer* const answer = new sim::Answer(sim::ask_with_pools(options_, ask));
  progress.wipe();
  kube::log_warnings(answer->notes);
  sim::write_report(out, *answer, options_.format);
  out.finish();
  return answer->is_good() ? ExitCode::good : ExitCode::bad_verdict;
}

}  // namespace koord::simulate
