#include "sim/scenario/capacity.hpp"

#include "sim/commands/commands.hpp"
#include "sim/commands/conclusion.hpp"
#include "sim/commands/input.hpp"
#include "sim/commands/node_kinds.hpp"
#include "sim/scenario/results.hpp"

namespace koord::sim {
namespace {

void check_options(const CommonOptions& common, const CapacityOptions& options) {
  const bool has_own_question = !options.copies_file.empty() || !options.node_file.empty();
  if (!has_own_question && common.pools_file.empty())
    throw Error::bad_input("give --copies-of FILE, --add-node TEMPLATE or --autoscale POOLS");
  if (has_own_question && !common.pools_file.empty()) {
    throw Error::bad_input("cannot be combined with --copies-of or --add-node", {.field = "--autoscale"},
                           "alone, it finds the cheapest mix of the pools");
  }
}

SurvivedLosses losses_of(const CommonOptions& common, const CapacityOptions& options) {
  return {options.survived_labels, common.loss.empty() ? Loss::unreachable : loss_named(common.loss),
          doubts_luck(common)};
}

Question question_of(const Input& input, const CommonOptions& common, const CapacityOptions& options) {
  kube::SettleOptions settling = input.settle_options();
  settling.scope.adds_nodes = options.copies_file.empty();
  if (!options.survived_labels.empty()) {
    settling.any_pod_may_go = true;
    settling.scope.moves_running_pods = true;
    if (common.loss == "cordoned") settling.scope.evicts = true;
  }
  return {input.inventory, path_of(common), settling, input.config, input.run_options, input.scenario};
}

/// The nodes that the scenario takes out of their pools.
std::vector<std::string> deleted_nodes(const Input& input) {
  std::vector<std::string> names = input.scenario.deleted_nodes;
  if (input.scenario.loss != Loss::removed) return names;
  for (const kube::Edits::Text& selector : input.scenario.drained)
    std::ranges::move(kube::select_nodes(selector, input.inventory), std::back_inserter(names));
  return names;
}

NewNodes new_nodes_for(Input& input, const CommonOptions& common, const CapacityOptions& options, SeparateRun& last,
                       kube::Notes& notes) {
  NodeDemands demands{losses_of(common, options)};
  // The search chooses the nodes, so no autoscaler runs.
  const std::shared_ptr<const kube::NodePools> file = std::exchange(input.inventory.node_pools, nullptr);
  if (doubts_luck(common)) demands.luck = file != nullptr ? Luck::refused : Luck::warned_of;
  PoolKinds offered;
  if (file == nullptr) {
    offered.kinds = kinds_of_templates(read_node_templates(options.node_file, load_options(common), input.inventory));
  } else {
    offered = kinds_of_pools(*file, deleted_nodes(input), input.inventory);
    demands.most_in_all = file->max_nodes_total - std::min(file->max_nodes_total, input.inventory.nodes.size());
  }
  NewNodes nodes = find_new_nodes(question_of(input, common, options), offered.kinds, demands, last, notes);
  nodes.run = result_of(*last.engine, most_groups_advised(common.format));
  if (file == nullptr) return nodes;
  for (std::size_t at = 0; at < nodes.names.size(); ++at) offered.pools.pools[at].added = nodes.names[at];
  nodes.run.pools = std::move(offered.pools);
  return nodes;
}

}  // namespace

Answer measure_capacity(const CommonOptions& common, const CapacityOptions& options) {
  check_options(common, options);
  Answer answer;
  auto& input = answer.keep<Input>(Input::read(common));
  input.edit(common, {options.copies_file});
  auto& last = answer.keep<SeparateRun>();
  kube::Notes of_losses = input.inventory.notes.with_same_acceptance();
  if (options.copies_file.empty()) {
    NewNodes nodes = new_nodes_for(input, common, options, last, of_losses);
    answer.is_good_result = nodes.is_enough;
    answer.result = std::move(nodes);
  } else {
    Copies copies = count_copies(question_of(input, common, options), options.copies_file, load_options(common), last,
                                 losses_of(common, options));
    answer.is_good_result = std::cmp_greater_equal(copies.count, options.at_least);
    answer.result = std::move(copies);
  }
  kube::Notes notes = notes_of(*last.engine);
  notes.add_all(of_losses);
  conclude(answer, common, notes, input.inventory);
  return answer;
}

}  // namespace koord::sim
