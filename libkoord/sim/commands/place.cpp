#include "doc/read.hpp"
#include "doc/writer.hpp"
#include "sim/commands/commands.hpp"
#include "sim/commands/explained.hpp"
#include "sim/commands/input.hpp"
#include "sim/scenario/expectation.hpp"
#include "sim/scenario/results.hpp"
#include "sim/scenario/settled_input.hpp"
#include "sim/state/state.hpp"

namespace koord::sim {
namespace {

std::vector<Expectation> expectations_of(const PlaceOptions& options) {
  if (!options.expect_file.empty()) return Expectation::decode_all(doc::read_file(options.expect_file).root());
  if (options.seeds > 1) return {Expectation::every_pod_is_placed()};
  return {};
}

PodTest pods_to_explain(const PlaceOptions& options, Format format, const Experiment& experiment) {
  if (!options.explained.empty()) return named_pods(options.explained, experiment);
  if (format == Format::annotations) return named_pods({"all"}, experiment);
  return format == Format::html ? sample_pods(experiment) : nullptr;
}

/// From an earlier result, the node of each pod, as TieBreak wants it. Pods and nodes that are gone are passed over.
std::vector<NodeId> read_preferences(const std::string& file, const Catalog& catalog) {
  const doc::Document document = doc::read_file(file);
  const doc::Field result = document.root();
  if (result["apiVersion"].string(doc::api_version) != doc::api_version || !result["pods"]) {
    result.fail("is not a result of koordctl simulate", "make one with -o json");
  }
  std::vector<NodeId> preferred(catalog.pod_count(), no_node);
  for (const doc::Field entry : result["pods"].items()) {
    const PodId pod = catalog.find_pod(entry["namespace"].string("default"), entry["name"].string());
    if (pod != no_pod) preferred[pod] = catalog.find_node(entry["node"].string(""));
  }
  return preferred;
}

}  // namespace

Answer place(const CommonOptions& common, const PlaceOptions& options) {
  const std::vector<Expectation> expectations = expectations_of(options);
  Scenario scenario = scenario_of(common);
  scenario.rolls_out = options.rollout || !options.restarted.empty();
  if (scenario.rolls_out && scenario.afresh) throw Error::bad_input("--afresh leaves no running pod to roll out from");
  std::optional<Output> state;
  if (!options.state_file.empty()) state.emplace(Output::to_file(options.state_file));

  Answer answer;
  auto& input = answer.keep<Input>(Input::read(common, state || common.format == Format::annotations));
  for (const std::string& key : options.restarted) restart_deployment(key, input.inventory);
  const auto& settled =
      answer.keep<SettledInput>(std::move(input.inventory), path_of(common),
                                kube::SettleOptions{scenario.rolls_out, scope_of(common, input.config)});
  if (!options.prefer_file.empty()) {
    input.run_options.ties.preferred = read_preferences(options.prefer_file, settled.catalog);
  }
  auto& experiment = answer.keep<Experiment>(settled.cluster, input.config, input.run_options, scenario);
  experiment.options.explains = pods_to_explain(options, common.format, experiment);
  run_to_the_end(experiment, common);

  Placement placement{result_of(experiment, most_groups_advised(common.format))};
  answer.is_good_result = experiment.is_good();
  if (!expectations.empty()) {
    placement.verdicts = judge_seeds(expectations, experiment, options.seeds, settled.cluster, input.config, scenario);
    answer.is_good_result = std::ranges::all_of(placement.verdicts, &Verdict::holds);
  }
  answer.result = std::move(placement);
  answer.notes = notes_of(experiment.run).all();
  answer.is_strict = common.strict;
  if (state) {
    const auto writer = options.state_file.ends_with(".json") ? doc::json_writer(*state) : doc::yaml_writer(*state);
    write_state(*writer, experiment.run);
    state->finish();
  }
  return answer;
}

}  // namespace koord::sim
