#include "sim/scenario/upgrade.hpp"

#include "base/text.hpp"
#include "kube/controllers/spare_nodes.hpp"
#include "sim/commands/commands.hpp"
#include "sim/commands/conclusion.hpp"
#include "sim/commands/input.hpp"
#include "sim/commands/node_kinds.hpp"
#include "sim/scenario/results.hpp"
#include "sim/scenario/tightness.hpp"

namespace koord::sim {
namespace {

std::vector<Replacement> plan_replacements(const CommonOptions& common, const UpgradeOptions& options, Input& input) {
  std::vector<kube::NodeTemplate> templates;
  if (!options.node_file.empty())
    templates = read_node_templates(options.node_file, load_options(common), input.inventory);
  if (templates.size() > 1)
    throw Error::bad_input("must hold one Node, which all new ones are copies of", {.file = options.node_file});
  std::vector<std::string> names = kube::select_nodes({options.nodes, {.field = "--nodes"}}, input.inventory);
  std::erase_if(names,
                [&](const std::string& name) { return std::ranges::count(input.scenario.deleted_nodes, name) > 0; });
  std::ranges::sort(names);
  const kube::NodeTemplates cluster(input.inventory);
  std::vector<Replacement> replacements;
  for (const std::string& name : names) {
    const kube::Node& old = *input.inventory.nodes.find(name);
    replacements.push_back({name, kube::plan_replacement(old, templates.empty() ? nullptr : &templates.front(), cluster,
                                                         input.inventory)});
  }
  return replacements;
}

/// An upgrade that stops fails whatever is expected, as the expectations have then seen only a part of it.
std::vector<Verdict> judge_upgrade(std::span<const Expectation> expectations, const Upgrade& upgrade,
                                   const Engine& engine) {
  std::vector<Verdict> verdicts = judge(expectations, engine);
  Verdict& catch_all = verdicts.back();
  if (!upgrade.is_finished() && catch_all.holds()) {
    catch_all.finding = "the upgrade gets stuck at " + some_of(upgrade.batches.back().old_nodes);
    catch_all.failed_seeds = {engine.options().ties.seed};
  }
  return verdicts;
}

}  // namespace

Answer upgrade(const CommonOptions& common, const UpgradeOptions& options) {
  std::vector<Expectation> expectations = read_expectations(common);
  Answer answer;
  auto& input = answer.keep<Input>(Input::read(common));
  input.edit(common);
  const std::vector<Replacement> replacements = plan_replacements(common, options, input);
  kube::SettleOptions settling = input.settle_options();
  settling.any_pod_may_go = true;
  settling.scope.moves_running_pods = true;
  settling.scope.evicts = true;
  settling.scope.adds_nodes = true;
  const auto& settled = answer.keep<SettledInput>(std::move(input.inventory), path_of(common), settling);
  Engine& engine = answer.adopt(start_run(settled, input.config, input.run_options, input.scenario));
  run_to_rest(engine, common);

  Upgrade result = run_upgrade(engine, replacements, options.surge);
  result.run = result_of(engine, most_groups_advised(common.format));
  // The batches tell of the drains.
  result.run.drain.reset();
  if (!expectations.empty()) answer.verdicts = judge_upgrade(expectations, result, engine);
  const bool passes = expectations.empty() ? result.is_finished() && result.run.is_good() : answer.verdicts_hold();
  answer.was_tight = passes && doubts_luck(common) && room_was_tight(engine);
  if (answer.was_tight) {
    if (expectations.empty()) expectations = {Expectation::every_pod_is_placed()};
    answer.verdicts = judge_upgrade(expectations, result, engine);
    add_seeds(answer.verdicts, common.seed, seeds_to_try(engine), [&](std::uint64_t seed) {
      const auto other = start_run(settled, input.config, with_seed(engine.options(), seed), input.scenario);
      other->run();
      const Upgrade outcome = run_upgrade(*other, replacements, options.surge);
      return judge_upgrade(expectations, outcome, *other);
    });
  }
  answer.is_good_result = passes && answer.verdicts_hold();
  answer.result = std::move(result);
  conclude(answer, common, notes_of(engine), engine.catalog().inventory());
  return answer;
}

}  // namespace koord::sim
