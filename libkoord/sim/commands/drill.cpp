#include "sim/scenario/drill.hpp"

#include "sim/commands/commands.hpp"
#include "sim/commands/conclusion.hpp"
#include "sim/commands/input.hpp"
#include "sim/scenario/results.hpp"
#include "sim/scenario/tightness.hpp"

namespace koord::sim {

namespace {

/// Without expectations, the one verdict is whether the manifests' pods run.
std::vector<Verdict> judge_before_loss(std::span<const Expectation> expectations, const Engine& engine) {
  if (!expectations.empty()) return judge(expectations, engine);
  Verdict verdict{"the manifests fit before any loss"};
  if (const PodList pods = unplaced_release(outcome_of(engine)); !pods.empty()) {
    verdict.finding = "no node for " + some_pods(pods);
    verdict.failed_seeds = {engine.options().ties.seed};
  }
  return {verdict};
}

}  // namespace

Answer drill(const CommonOptions& common, const DrillOptions& options) {
  const std::vector<Expectation> expectations = read_expectations(common);
  Answer answer;
  auto& input = answer.keep<Input>(Input::read(common));
  input.edit(common);
  const Loss loss = common.loss.empty() ? Loss::unreachable : loss_named(common.loss);
  kube::SettleOptions settling = input.settle_options();
  settling.any_pod_may_go = true;
  settling.scope.moves_running_pods = true;
  if (loss == Loss::cordoned) settling.scope.evicts = true;
  const auto& settled = answer.keep<SettledInput>(std::move(input.inventory), path_of(common), settling);
  Engine& base = answer.adopt(start_run(settled, input.config, input.run_options, input.scenario));
  run_to_rest(base, common);

  kube::Notes notes = notes_of(base);
  answer.verdicts = judge_before_loss(expectations, base);
  answer.was_tight = answer.verdicts_hold() && doubts_luck(common) && room_was_tight(base);
  add_seeds(answer.verdicts, common.seed, answer.was_tight ? seeds_to_try(base) : 1, [&](std::uint64_t seed) {
    const auto other = start_run(settled, input.config, with_seed(base.options(), seed), input.scenario);
    other->run();
    return judge_before_loss(expectations, *other);
  });
  const DrillRules rules{
      .fails_on_harm = options.fail_on == "harm" || (options.fail_on.empty() && expectations.empty()),
      .fails_on_outage = options.fail_on == "outage",
      .expectations = expectations,
      .verdicts = &answer.verdicts,
      .doubts_luck = doubts_luck(common)};
  Drill result = run_drill(base, options.label, loss, notes, rules);
  answer.is_good_result = result.failing() == 0 && answer.verdicts_hold() && result.before.refused_objects.empty();
  // The Drill itself tells of one run.
  if (expectations.empty() && !answer.was_tight) answer.verdicts.clear();
  answer.result = std::move(result);
  conclude(answer, common, notes, base.catalog().inventory());
  return answer;
}

}  // namespace koord::sim
