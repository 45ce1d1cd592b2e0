#include "simulate/options.hpp"

#include <cstdlib>

#include "base/log.hpp"
#include "sim/commands/autoscaling.hpp"
#include "simulate/progress.hpp"

namespace koord::simulate {

void add_config_options(cli::Command command, sim::ConfigOptions& options) {
  command.option("--kube-version", "1.N", options.kube_version,
                 "The release of Kubernetes to model, if not the input's");
  command.option("--feature-gates", "NAME=BOOL,...", options.feature_gates, "The control plane's feature gates");
  command.option("--plugin", "FILE.lua", options.plugin_files, "A script that defines plugins, or wraps existing ones");
  command.option("--assume", "CODE", options.assumed_codes,
                 "Accept the gap, or silence the warning, that has this code");
  command.flag("--strict", options.strict, "Exit with 1 on any other warning");
  options.on_script_stall = [](const Error& stall) {
    log::error("{}", stall.what());
    std::_Exit(static_cast<int>(stall.exit_code()));
  };
}

void Question::add_to(cli::Command command, const std::vector<std::string>& more_formats) {
  command.option("-f,--file", "PATH", options_.files, "Manifests or a cluster dump: files, directories, or - for stdin")
      .several();
  command.option("-n,--namespace", "NAMESPACE", options_.ns, "For the manifests that name none");
  command.option("--workload-kinds", "FILE", options_.workload_kind_files,
                 "Which pods your operators make of their objects");
  command.option("--max-age", "DURATION", options_.max_age, "Refuse a dump that is older, as in 24h");
  command.option("--config", "FILE", options_.config_file, "A KubeSchedulerConfiguration");
  add_config_options(command, options_);
  command
      .option("--arrival", "MODE", options_.arrival,
              "Queue all pods by priority and retry, or give each one verdict in turn")
      .one_of({"together", "one-by-one"});
  seed_ =
      command.option("--seed", "N", options_.seed, "Make one run, in which this decides ties and the order of pods");
  command.option("--scale", "NS/NAME=N", options_.scaled, "Give this workload that many replicas");
  command.option("--hpa", "REPLICAS", options_.hpa, "How far autoscalers have scaled their workloads")
      .one_of({"min", "current", "max"});
  command.option("--restart", "NS/NAME", options_.restarted, "Roll this workload out as it is");
  command.option("--delete", "KIND/NS/NAME", options_.deleted, "Delete this object, and all that it owns");
  command.option("--prune", "SELECTOR", options_.pruned,
                 "Delete the dump's objects with these labels that no manifest has");
  command.option("--drain", "SELECTOR", options_.drained, "Drain these nodes, as kubectl drain does");
  command.option("--loss", "KIND", options_.loss, "What becomes of the nodes that are lost")
      .one_of({"cordoned", "removed", "unreachable"});
  command.option("--autoscale", "FILE", options_.pools_file, "Node pools that may grow and shrink, with their prices");
  command.flag("--extended-resource-toleration", options_.tolerates_extended_resources,
               "Admit pods as the plugin ExtendedResourceToleration does");
  command.flag("--afresh", options_.afresh, "Take the running pods off their nodes, and place them too");
  command.flag("--allow-extenders", options_.allow_extenders,
               "Call the configuration's HTTP extenders, except to bind");
  command.flag("--plain", options_.plain, "Use the plain code in place of the fast: slower, with the same result");
  std::vector<std::string> formats{"text", "wide", "json", "yaml", "markdown", "html"};
  formats.insert(formats.end(), more_formats.begin(), more_formats.end());
  command.option("-o,--output", "FORMAT", format_, "The form of the result").one_of(formats);
  command.output_file("--output-file", output_file_, "Write the result here, whole or not at all");
}

void Question::add_expect_to(cli::Command command) {
  command.option("--expect", "FILE", options_.expect_file, "Properties that the result must have");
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
