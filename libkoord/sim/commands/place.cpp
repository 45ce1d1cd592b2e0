#include "doc/read.hpp"
#include "doc/writer.hpp"
#include "sim/commands/commands.hpp"
#include "sim/commands/explained.hpp"
#include "sim/commands/input.hpp"
#include "sim/commands/steps_file.hpp"
#include "sim/scenario/expectation.hpp"
#include "sim/scenario/results.hpp"

#include "sim/state/state.hpp"

namespace koord::sim {
namespace {

std::vector<Expectation> expectations_of(const PlaceOptions& options) {
  if (!options.expect_file.empty()) return Expectation::decode_all(doc::read_file(options.expect_file).root());
  if (options.seeds > 1) return {Expectation::every_pod_is_placed()};
  return {};
}

PodTest pods_to_explain(const PlaceOptions& options, Format format, const Catalog& catalog) {
  if (!options.explained.empty()) return named_pods(options.explained, catalog);
  if (format == Format::annotations) return named_pods({"all"}, catalog);
  return format == Format::html ? sample_pods(catalog) : nullptr;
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
    if (pod == no_pod) continue;
    preferred[pod] = catalog.find_node(entry["node"].string(""));
    preferred[catalog.successor_of(pod)] = preferred[pod];
  }
  return preferred;
}

/// --rollout with nothing to roll out is a slip in the command, such as a missing dump.
void check_something_is_applied(const kube::Inventory& inventory) {
  for (const auto& list : inventory.workloads) {
    if (std::ranges::any_of(list, [](const kube::Workload& workload) { return workload.live != nullptr; })) return;
  }
  throw Error::bad_input("no manifest is applied over a workload of the cluster, so nothing rolls out",
                         {.field = "--rollout"},
                         "give a dump and the changed manifests with -f, or name a workload with --restart");
}

/// Settles the input, and runs it to rest. Only the last run of a question explains its pods.
Engine& run_input(Input& input, const CommonOptions& common, const PlaceOptions& options, bool is_last,
                  Answer& answer) {
  const kube::SettleOptions settling = input.settle_options();
  const auto& settled = answer.keep<SettledInput>(std::move(input.inventory), path_of(common), settling);
  Engine& engine = answer.adopt(start_run(settled, input.config, input.run_options, input.scenario));
  if (!options.prefer_file.empty())
    engine.options().ties.preferred = read_preferences(options.prefer_file, settled.catalog);
  if (is_last) engine.options().explains = pods_to_explain(options, common.format, settled.catalog);
  run_to_rest(engine, common);
  return engine;
}

/// The cluster as the engine left it, with the step's changes.
Input input_after(const Engine& engine, const Step& step, const Input& first, const CommonOptions& common) {
  const kube::LoadOptions loading = load_options(common, /*writes_objects=*/true);
  Input input{state_of(engine, loading), first.config, first.run_options, step.scenario};
  if (!step.files.empty()) kube::load_objects(step.files, loading, input.inventory);
  input.scenario.deleted_nodes = kube::apply_edits(step.edits, input.inventory);
  return input;
}

/// What is lost or refused before the first step does not show in any later state, so it is told with that step.
void add_earlier_faults(const RunResult& earlier, RunResult& first_step) {
  first_step.lost.insert(first_step.lost.begin(), earlier.lost.begin(), earlier.lost.end());
  first_step.refused_objects.insert(first_step.refused_objects.begin(), earlier.refused_objects.begin(),
                                    earlier.refused_objects.end());
}

}  // namespace

Answer place(const CommonOptions& common, const PlaceOptions& options) {
  const std::vector<Expectation> expectations = expectations_of(options);
  const std::vector<Step> steps = options.steps_file.empty() ? std::vector<Step>() : read_steps(options.steps_file);
  if ((options.rollout || !common.restarted.empty()) && common.afresh) {
    throw Error::bad_input("--afresh leaves no running pod to roll out from");
  }
  if (!common.loss.empty() && common.drained.empty())
    throw Error::bad_input("means nothing without --drain", {.field = "--loss"});
  std::optional<Output> state;
  if (!options.state_file.empty()) state.emplace(Output::to_file(options.state_file));

  Answer answer;
  auto& input =
      answer.keep<Input>(Input::read(common, state || !steps.empty() || common.format == Format::annotations));
  input.edit(common);
  if (options.rollout && steps.empty()) check_something_is_applied(input.inventory);
  Engine* engine = &run_input(input, common, options, steps.empty(), answer);
  kube::Notes notes = notes_of(*engine);
  Placement placement;
  for (const Step& step : steps) {
    const Engine& earlier = *engine;
    engine = &run_input(answer.keep<Input>(input_after(earlier, step, input, common)), common, options,
                        &step == &steps.back(), answer);
    notes.add_all(notes_of(*engine));
    placement.steps.push_back(
        {step.name, result_of(*engine, most_groups_advised(common.format)), workload_results(*engine)});
    if (&step == &steps.front()) add_earlier_faults(outcome_of(earlier), placement.steps.back().run);
  }
  placement.run = steps.empty() ? result_of(*engine, most_groups_advised(common.format)) : placement.steps.back().run;
  check_named_pods(options.explained, placement.run);

  answer.is_good_result = placement.run.is_good();
  if (!expectations.empty()) {
    placement.verdicts = judge_seeds(expectations, *engine, options.seeds, input.scenario);
    answer.is_good_result = std::ranges::all_of(placement.verdicts, &Verdict::holds);
  }
  for (const StepResult& step : placement.steps) {
    if (&step != &placement.steps.back() && !step.run.is_good()) answer.is_good_result = false;
  }
  answer.result = std::move(placement);
  answer.notes = notes.all();
  answer.is_strict = common.strict;
  if (state) {
    const auto writer = options.state_file.ends_with(".json") ? doc::json_writer(*state) : doc::yaml_writer(*state);
    write_state(*writer, *engine);
    state->finish();
  }
  return answer;
}

}  // namespace koord::sim
