#include <fmt/core.h>

#include "base/text.hpp"
#include "sim/report/explanation.hpp"
#include "sim/report/result.hpp"
#include "sim/report/summary.hpp"
#include "sim/report/tally.hpp"
#include "simulate/commands.hpp"
#include "simulate/formats.hpp"
#include "simulate/progress.hpp"
#include "simulate/simulation.hpp"

namespace koord::simulate {
namespace {

struct PlaceOptions {
  Inputs inputs;
  std::vector<std::string> explained;
  std::string format = "text";
  std::string output_file = "-";
};

sim::PodId find_pending(const std::string& key, const sim::Catalog& catalog, std::span<const sim::PodId> pending) {
  const std::size_t slash = key.find('/');
  const sim::PodId pod = slash == std::string::npos ? catalog.find_pod("default", key)
                                                    : catalog.find_pod(key.substr(0, slash), key.substr(slash + 1));
  if (std::ranges::binary_search(pending, pod)) return pod;
  if (pod != sim::no_pod) throw Error::bad_input(fmt::format("pod {} is not pending", key), {.field = "--explain"});
  std::vector<std::string> keys;
  for (const sim::PodId known : pending) keys.push_back(catalog.pod(known).meta.key());
  const std::string hint = did_you_mean(key, std::vector<std::string_view>(keys.begin(), keys.end()));
  throw Error::bad_input(fmt::format("there is no pod {}", key), {.field = "--explain"},
                         hint.empty() ? "give NAMESPACE/NAME, as -o wide lists them, or all" : hint);
}

std::function<bool(sim::PodId)> pods_to_explain(const std::vector<std::string>& keys, const sim::Catalog& catalog,
                                                std::span<const sim::PodId> pending) {
  if (keys.empty()) return {};
  if (std::ranges::count(keys, "all") > 0) return [](sim::PodId) { return true; };
  std::set<sim::PodId> pods;
  for (const std::string& key : keys) pods.insert(find_pending(key, catalog, pending));
  return [pods](sim::PodId pod) { return pods.contains(pod); };
}

void report(Output& out, const std::string& format, const sim::Scheduler& run) {
  if (is_structured(format)) {
    return write_object(out, format, "SimulationResult", [&](doc::Writer& writer) { sim::write_result(writer, run); });
  }
  (format == "wide" ? sim::print_wide : sim::print_summary)(out, run);
  for (const sim::Outcome& outcome : run.outcomes()) {
    if (run.explains(outcome.pod)) sim::print_explanation(out, outcome, run);
  }
}

ExitCode place(const PlaceOptions& options) {
  auto& simulation = make_lasting<Simulation>(options.inputs);
  const std::vector<sim::PodId> pending = simulation.catalog.pending_pods();
  simulation.options.explains = pods_to_explain(options.explained, simulation.catalog, pending);
  Output out = Output::to_file(options.output_file);

  auto& run = make_lasting<sim::Scheduler>(simulation.cluster, simulation.config, simulation.options);
  {
    Progress progress;
    simulation.options.on_progress = [&](std::uint64_t done) { progress.show("placing pods", done, pending.size()); };
    run.schedule(pending);
    simulation.options.on_progress = nullptr;
  }
  log_warnings(run);
  report(out, options.format, run);
  out.finish();
  return sim::Tally(run).is_good() ? ExitCode::good : ExitCode::bad_verdict;
}

}  // namespace

void define_place(cli::Command command) {
  static PlaceOptions options;
  options.inputs.add_to(command);
  command.option("--explain", "all|NS/NAME", options.explained, "Show each node's filter verdict and scores for a pod");
  command.option("-o,--output", "FORMAT", options.format, "The form of the result")
      .one_of({"text", "wide", "json", "yaml"});
  command.option("--output-file", "FILE", options.output_file, "Write the result here, whole or not at all");
  command.footer(
      "Examples:\n"
      "  koordctl simulate -f cluster.yaml -f manifests/\n"
      "  helm template shop | koordctl simulate -f cluster.yaml -f - --explain default/web-0");
  command.action([] { return place(options); });
}

}  // namespace koord::simulate
