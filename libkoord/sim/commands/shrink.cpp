#include "sim/scenario/shrink.hpp"

#include "base/timestamp.hpp"
#include "sim/commands/commands.hpp"
#include "sim/commands/conclusion.hpp"
#include "sim/commands/input.hpp"
#include "sim/scenario/results.hpp"

namespace koord::sim {
namespace {

/// Whether there is anything but a dump of a cluster.
bool changes_the_cluster(const CommonOptions& common, const kube::Inventory& inventory) {
  const auto is_applied = [](const kube::Workload& workload) {
    return workload.meta.is_raw() || workload.live != nullptr;
  };
  return common.afresh || !common.drained.empty() || !common.deleted.empty() || !common.pruned.empty() ||
         std::ranges::any_of(inventory.pods,
                             [](const kube::Pod& pod) { return pod.meta.is_raw() && pod.is_pending(); }) ||
         std::ranges::any_of(inventory.workloads,
                             [&](const auto& list) { return std::ranges::any_of(list, is_applied); });
}

void check_shows_what_holds_nodes(kube::Inventory& inventory) {
  for (const auto& list : inventory.workloads) {
    for (const kube::Workload& workload : list) {
      if (workload.meta.is_raw() || !workload.template_digest.empty() || workload.meta.controller) continue;
      inventory.notes.gap("snapshot-lacks-eviction-rules", workload.meta.place(workload.kind_name()),
                          "a snapshot of release 0.1 has neither the autoscaler's annotations nor local volumes",
                          "take it again");
      return;
    }
  }
}

std::int64_t present_time(const ShrinkOptions& options, const kube::Inventory& inventory) {
  if (options.now.empty()) return inventory.newest_timestamp;
  const std::optional<std::int64_t> now = parse_timestamp(options.now);
  if (!now) throw Error::bad_input("must be a time such as 2026-03-02T12:00:00Z", {.field = "--now"});
  return *now;
}

Shrink shrink_of(Input& input, const CommonOptions& common, Judged judged, std::int64_t now, Answer& answer,
                 kube::Notes& notes) {
  kube::SettleOptions settling = input.settle_options();
  settling.any_pod_may_go = true;
  settling.scope.moves_running_pods = true;
  settling.scope.evicts = true;
  const auto& settled = answer.keep<SettledInput>(std::move(input.inventory), path_of(common), settling);
  Engine& engine = answer.adopt(start_run(settled, input.config, input.run_options, input.scenario));
  // The question about a dump is which of its nodes can go without any new one.
  if (judged == Judged::as_dumped) {
    for (const PoolGroup& group : settled.pool_groups) engine.rule_out_new_nodes(group.spares);
  }
  run_to_rest(engine, common);
  notes.add_all(notes_of(engine));
  Shrink result = run_shrink(engine, {judged, now, doubts_luck(common)}, notes);
  if (judged == Judged::as_dumped && result.run.pools) result.run.pools->unhelped.clear();
  return result;
}

std::optional<double> cost_after(const Shrink& shrink) {
  const std::optional<Cost> cost = shrink.run.pools ? shrink.run.pools->cost() : std::nullopt;
  return cost ? std::optional(cost->after) : std::nullopt;
}

}  // namespace

Answer shrink(const CommonOptions& common, const ShrinkOptions& options) {
  Answer answer;
  auto& input = answer.keep<Input>(Input::read(common));
  input.edit(common);
  check_shows_what_holds_nodes(input.inventory);
  const std::int64_t now = present_time(options, input.inventory);
  const Judged judged = changes_the_cluster(common, input.inventory) ? Judged::at_rest : Judged::as_dumped;
  kube::Notes notes = input.inventory.notes.with_same_acceptance();
  if (options.usage_file.empty()) {
    Shrink result = shrink_of(input, common, judged, now, answer, notes);
    // A pod that is pending in a dump is not this question's doing.
    answer.is_good_result = judged == Judged::as_dumped || result.run.is_good();
    answer.result = std::move(result);
  } else {
    auto& resized = answer.keep<Input>(input);
    Shrink::RightSizing sizing{options.margin_percent};
    sizing.resizes = kube::apply_usage(kube::read_usage(options.usage_file, resized.inventory.notes),
                                       options.margin_percent, resized.inventory);
    const Shrink as_it_is = shrink_of(input, common, Judged::at_rest, now, answer, notes);
    Shrink result = shrink_of(resized, common, Judged::at_rest, now, answer, notes);
    sizing.nodes_freed = std::int64_t{as_it_is.after.present.count()} - result.after.present.count();
    if (cost_after(result)) sizing.money_freed = *cost_after(as_it_is) - *cost_after(result);
    result.right_sizing = std::move(sizing);
    answer.is_good_result = (judged == Judged::as_dumped || as_it_is.run.is_good()) &&
                            result.run.summary.unplaced() <= as_it_is.run.summary.unplaced();
    answer.result = std::move(result);
  }
  conclude(answer, common, notes, *std::get<Shrink>(answer.result).run.inventory);
  return answer;
}

}  // namespace koord::sim
