#include "doc/read.hpp"
#include "sim/report/annotations.hpp"
#include "sim/report/answer.hpp"
#include "sim/report/result.hpp"
#include "sim/report/state.hpp"
#include "simulate/commands.hpp"
#include "simulate/explained.hpp"
#include "simulate/formats.hpp"
#include "simulate/simulation.hpp"

namespace koord::simulate {
namespace {

struct PlaceOptions {
  Inputs inputs;
  Reporting reporting;
  std::string prefer_file, expect_file, state_file;
  std::vector<std::string> explained, restarted;
  std::int64_t seeds = 1;
  bool rollout = false;
};

std::vector<sim::Expectation> expectations_of(const PlaceOptions& options) {
  if (!options.expect_file.empty()) return sim::Expectation::decode_all(doc::read_file(options.expect_file).root());
  return std::vector<sim::Expectation>(options.seeds > 1 ? 1 : 0);
}

PodTest pods_to_explain(const PlaceOptions& options, const sim::Experiment& experiment) {
  if (!options.explained.empty()) return named_pods(options.explained, experiment);
  if (options.reporting.format == "annotations") return named_pods({"all"}, experiment);
  return options.reporting.format == "html" ? sample_pods(experiment) : nullptr;
}

/// kubectl takes it as a List. The one field that a List has for it holds our version.
void write_list(doc::Writer& out, void (*add_items)(doc::Writer&, const sim::Scheduler&), const sim::Scheduler& run) {
  out.begin_object().member("apiVersion", "v1").member("kind", "List");
  out.key("metadata").begin_object(true).member("resourceVersion", doc::api_version).end();
  add_items(out, run);
  out.end();
}

void report(Output& out, const Reporting& reporting, sim::Experiment& experiment,
            std::span<const sim::Verdict> verdicts) {
  const std::string& format = reporting.format;
  if (reporting.is_text()) return sim::print_run(out, experiment, verdicts, format == "wide");
  if (format == "junit") return sim::write_junit(out, experiment, verdicts);
  if (format == "annotations") return write_list(*doc::json_writer(out), sim::write_annotated_pods, experiment.run);
  reporting.write(
      out, "SimulationResult", [&](doc::Writer& writer) { sim::write_answer(writer, experiment, verdicts); },
      [&] { return sim::page_of(experiment, verdicts); }, std::array{sim::Picture{"", &experiment.run}});
}

ExitCode place(const PlaceOptions& options) {
  const Inputs& inputs = options.inputs;
  if (options.state_file == options.reporting.file) {
    throw Error::bad_input("the state and the result cannot both go there", {.field = "--write-state"},
                           "see --output-file");
  }
  const std::vector<sim::Expectation> expectations = expectations_of(options);
  sim::Scenario scenario = inputs.scenario();
  scenario.rolls_out = options.rollout || !options.restarted.empty();
  if (scenario.rolls_out && scenario.afresh) throw Error::bad_input("--afresh leaves no running pod to roll out from");
  auto& written = make_lasting<Written>(
      Written::read(inputs, !options.state_file.empty() || options.reporting.format == "annotations"));
  for (const std::string& key : options.restarted) sim::restart_deployment(key, written.inventory);
  const auto& stage =
      make_lasting<sim::Stage>(std::move(written.inventory), inputs.path(), kube::SettleOptions{scenario.rolls_out});
  if (!options.prefer_file.empty()) {
    written.options.ties.preferred = sim::read_preferences(doc::read_file(options.prefer_file).root(), stage.catalog);
  }
  auto& experiment = make_lasting<sim::Experiment>(stage.cluster, written.config, written.options, scenario);
  experiment.options.explains = pods_to_explain(options, experiment);
  Output out = Output::to_file(options.reporting.file);
  Output state = options.state_file.empty() ? Output::to_memory() : Output::to_file(options.state_file);

  run_to_the_end(experiment);
  std::vector<sim::Verdict> verdicts;
  if (!expectations.empty())
    verdicts = sim::judge_seeds(expectations, experiment, options.seeds, stage.cluster, written.config, scenario);
  if (!options.state_file.empty()) {
    write_list(*writer_for(options.state_file.ends_with(".json") ? "json" : "yaml", state), sim::write_state,
               experiment.run);
  }
  report(out, options.reporting, experiment, verdicts);
  state.finish();
  out.finish();
  return exit_code_of(sim::is_good(experiment, verdicts));
}

}  // namespace

void define_place(cli::Command command) {
  static PlaceOptions options;
  options.inputs.add_to(command);
  command.option("--prefer", "RESULT", options.prefer_file,
                 "Break ties towards the nodes of an earlier -o json result");
  command.option("--explain", "all|NS/NAME", options.explained, "Show each node's filter verdict and scores for a pod");
  command.flag("--rollout", options.rollout, "Replace the pods of changed Deployments step by step");
  command.option("--restart", "NS/NAME", options.restarted, "Roll this Deployment out as it is");
  command.option("--expect", "FILE", options.expect_file, "Properties that the result must have");
  command.option("--seeds", "N", options.seeds, "Check them however ties fall, with this many seeds")
      .between(1, 100'000);
  command.option("--write-state", "FILE", options.state_file, "Save the resulting cluster as manifests");
  options.reporting.add_to(command, {"junit", "annotations"});
  command.footer(
      "Examples:\n"
      "  koordctl simulate -f cluster.yaml -f manifests/\n"
      "  helm template shop | koordctl simulate -f cluster.yaml -f - --explain default/web-0");
  command.action([] { return place(options); });
}

}  // namespace koord::simulate
