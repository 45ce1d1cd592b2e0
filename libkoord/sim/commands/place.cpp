#include <fmt/core.h>

#include "doc/writer.hpp"
#include "kube/operators/operators.hpp"
#include "sim/commands/commands.hpp"
#include "sim/commands/conclusion.hpp"
#include "sim/commands/earlier_result.hpp"
#include "sim/commands/explained.hpp"
#include "sim/commands/input.hpp"
#include "sim/commands/steps_file.hpp"
#include "sim/scenario/pools_result.hpp"
#include "sim/scenario/results.hpp"
#include "sim/scenario/tightness.hpp"
#include "sim/state/state.hpp"

namespace koord::sim {
namespace {

PodTest pods_to_explain(const PlaceOptions& options, Format format, const Catalog& catalog) {
  if (!options.explained.empty()) return named_pods(options.explained, catalog);
  if (format == Format::annotations) return named_pods({"all"}, catalog);
  return format == Format::html ? sample_pods(catalog) : nullptr;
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
Engine& run_input(Input& input, const CommonOptions& common, const PlaceOptions& options,
                  const std::optional<EarlierResult>& preferred, bool is_last, Answer& answer) {
  const kube::SettleOptions settling = input.settle_options();
  const auto& settled = answer.keep<SettledInput>(std::move(input.inventory), path_of(common), settling);
  if (preferred) input.run_options.order_seed = preferred->seed();
  Engine& engine = answer.adopt(start_run(settled, input.config, input.run_options, input.scenario));
  if (preferred) engine.options().ties.preferred = preferred->nodes_of_pods(settled.catalog);
  if (is_last) engine.options().explains = pods_to_explain(options, common.format, settled.catalog);
  run_to_rest(engine, common);
  return engine;
}

/// The cluster as the engine left it, with the step's changes.
Input input_after(const Engine& engine, const Step& step, const Input& first, const CommonOptions& common) {
  const kube::LoadOptions loading = load_options(common, /*writes_objects=*/true);
  Input input{state_of(engine, loading), first.config, first.run_options, step.scenario};
  if (!step.files.empty()) kube::load_objects(step.files, loading, input.inventory);
  kube::run_operators(step.edits, input.inventory);
  input.scenario.deleted_nodes = kube::apply_edits(step.edits, input.inventory);
  return input;
}

/// What is lost or refused before the first step does not show in any later state, so it is told with that step.
void add_earlier_faults(const RunResult& earlier, RunResult& first_step) {
  first_step.lost.insert(first_step.lost.begin(), earlier.lost.begin(), earlier.lost.end());
  first_step.refused_objects.insert(first_step.refused_objects.begin(), earlier.refused_objects.begin(),
                                    earlier.refused_objects.end());
}

/// Adds the verdicts on a run to the answer: with the seeds that the options ask for, or that tight room calls for.
void judge_run(Engine& engine, const Scenario& scenario, std::vector<Expectation> expectations, bool is_good_run,
               const CommonOptions& common, const PlaceOptions& options, Answer& answer) {
  std::size_t seeds = std::max<std::size_t>(1, options.seeds);
  std::vector<Verdict> verdicts;
  if (!expectations.empty()) verdicts = judge(expectations, engine);
  const bool passes = expectations.empty() ? is_good_run : std::ranges::all_of(verdicts, &Verdict::holds);
  const bool is_one_run = options.seeds > 0 || !options.prefer_file.empty() || !doubts_luck(common);
  if (passes && !is_one_run && room_was_tight(engine)) {
    answer.was_tight = true;
    seeds = seeds_to_try(engine);
  }
  if (expectations.empty() && seeds > 1) {
    expectations = {Expectation::every_pod_is_placed()};
    verdicts = judge(expectations, engine);
  }
  add_seeds(verdicts, common.seed, seeds, [&](std::uint64_t seed) {
    const auto other = start_run(engine.input(), engine.config(), with_seed(engine.options(), seed), scenario);
    other->run();
    return judge(expectations, *other);
  });
  std::ranges::move(verdicts, std::back_inserter(answer.verdicts));
}

/// A step before the last is held to minReady, and must not go well by luck. Only what fails is kept.
void judge_early_step(Engine& engine, const Scenario& scenario, const StepResult* step,
                      std::vector<Expectation> expectations, const CommonOptions& common, const PlaceOptions& options,
                      Answer& answer) {
  std::erase_if(expectations, [](const Expectation& each) { return each.kind != Expectation::Kind::min_ready; });
  // A later step may bring the workload.
  for (Expectation& expectation : expectations) expectation.allows_no_pods = true;
  const bool is_good_step = step != nullptr && step->run.is_good();
  if (is_good_step && !expectations.empty()) expectations.push_back(Expectation::every_pod_is_placed());
  Answer own;
  judge_run(engine, scenario, std::move(expectations), is_good_step, common, options, own);
  const std::string when = step != nullptr ? fmt::format("in step \"{}\", ", step->name) : "before the first step, ";
  for (Verdict& verdict : own.verdicts) {
    if (verdict.holds() || verdict.is_catch_all) continue;
    verdict.finding.insert(0, when);
    answer.verdicts.push_back(std::move(verdict));
    answer.was_tight = answer.was_tight || own.was_tight;
  }
}

}  // namespace

Answer place(const CommonOptions& common, const PlaceOptions& given) {
  PlaceOptions options = given;
  for (std::string& key : options.explained) {
    if (!common.ns.empty() && key != "all" && key.find('/') == std::string::npos) key.insert(0, common.ns + "/");
  }
  const std::vector<Expectation> expectations = read_expectations(common);
  const std::vector<Step> steps = options.steps_file.empty() ? std::vector<Step>() : read_steps(options.steps_file);
  if ((options.rollout || !common.restarted.empty()) && common.afresh) {
    throw Error::bad_input("--afresh leaves no running pod to roll out from");
  }
  if (!common.loss.empty() && common.drained.empty())
    throw Error::bad_input("means nothing without --drain", {.field = "--loss"});
  std::optional<EarlierResult> preferred;
  if (!options.prefer_file.empty()) preferred.emplace(options.prefer_file);
  std::optional<Output> state;
  if (!options.state_file.empty()) state.emplace(Output::to_file(options.state_file));

  Answer answer;
  auto& input =
      answer.keep<Input>(Input::read(common, state || !steps.empty() || common.format == Format::annotations));
  input.edit(common, options.explained);
  if (options.rollout && steps.empty()) check_something_is_applied(input.inventory);
  Engine* engine = &run_input(input, common, options, preferred, steps.empty(), answer);
  kube::Notes notes = notes_of(*engine);
  Placement placement;
  std::optional<PoolsResult> pools_so_far;
  const kube::Inventory& first_inventory = engine->catalog().inventory();
  const Scenario* scenario = &input.scenario;
  for (const Step& step : steps) {
    Engine& earlier = *engine;
    auto& next = answer.keep<Input>(input_after(earlier, step, input, common));
    engine = &run_input(next, common, options, preferred, &step == &steps.back(), answer);
    judge_early_step(earlier, *scenario, placement.steps.empty() ? nullptr : &placement.steps.back(), expectations,
                     common, options, answer);
    scenario = &next.scenario;
    notes.add_all(notes_of(*engine));
    placement.steps.push_back(
        {step.name, result_of(*engine, most_groups_advised(common.format)), workload_results(*engine)});
    if (&step == &steps.front()) add_earlier_faults(outcome_of(earlier), placement.steps.back().run);
    if (std::optional<PoolsResult>& pools = placement.steps.back().run.pools) {
      pools->continue_from(pools_so_far ? *pools_so_far : *pools_result(earlier));
      pools_so_far = pools;
    }
  }
  placement.run = steps.empty() ? result_of(*engine, most_groups_advised(common.format)) : placement.steps.back().run;
  check_named_pods(options.explained, placement.run);
  placement.running_pods = explain_running(options.explained, *engine, placement.run, answer);

  if (state) {
    const auto writer = options.state_file.ends_with(".json") ? doc::json_writer(*state) : doc::yaml_writer(*state);
    write_state(*writer, *engine);
    state->finish();
  }

  answer.has_expectations = !expectations.empty() || options.seeds > 1;
  judge_run(*engine, *scenario, expectations, placement.run.is_good(), common, options, answer);
  answer.is_good_result = answer.verdicts_hold() && (answer.has_expectations || placement.run.is_good());
  for (const StepResult& step : placement.steps) {
    if (&step != &placement.steps.back() && !step.run.is_good()) answer.is_good_result = false;
  }
  answer.result = std::move(placement);
  conclude(answer, common, notes, first_inventory);
  if (preferred) answer.seed = preferred->seed();
  return answer;
}

}  // namespace koord::sim
