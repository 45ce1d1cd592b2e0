// Follows pkg/scheduler/framework/plugins/defaultpreemption/default_preemption.go: SelectVictimsOnNode and
// filterPodsWithPDBViolation.
#include "sim/plugins/preemption/victim_search.hpp"
#include "kube/release/behaviour.hpp"
#include "sim/plugins/preemption/budgets.hpp"

namespace koord::sim {

void VictimSearch::begin(const Attempt& attempt) {
  allowed_.clear();
  const auto is_local = [](const Handle::Slot& slot) { return slot.plugin->filters_locally(); };
  is_local_ = std::ranges::all_of(handle_.active_filters(), is_local) && handle_.world().nominations().empty() &&
              attempt.pod.node_name.empty();
}

std::span<const VictimSearch::Resident> VictimSearch::lower_than(std::int32_t priority, NodeId node) {
  const Cluster& cluster = handle_.cluster();
  residents_.resize(catalog_.node_count());
  Residents& known = residents_[node];
  if (known.revision != cluster.revision(node) || catalog_.is_plain()) {
    known.revision = cluster.revision(node);
    known.searched_for = nullptr;
    known.pods.clear();
    for (const PodId pod : cluster.pods_on(node)) known.pods.push_back({pod, catalog_.class_of(pod).priority});
    std::sort(known.pods.begin(), known.pods.end(), [&](Resident left, Resident right) {
      if (left.priority != right.priority) return left.priority > right.priority;
      return std::pair(catalog_.pod(left.pod).start_time, left.pod) <
             std::pair(catalog_.pod(right.pod).start_time, right.pod);
    });
  }
  return {std::ranges::partition_point(known.pods, [&](Resident one) { return one.priority >= priority; }),
          known.pods.end()};
}

/// Marks the pods whose eviction, after that of all the pods before them, would break a budget.
void VictimSearch::mark_violations(std::span<const Resident> pods) {
  violates_.assign(pods.size(), false);
  if (catalog_.inventory().budgets.empty()) return;
  const auto& budgets = catalog_.derived<Budgets>();
  std::map<std::uint32_t, std::int64_t> spent;
  for (std::size_t at = 0; at < pods.size(); ++at) {
    for (const std::uint32_t index : budgets.covering(catalog_.class_id(pods[at].pod))) {
      const kube::DisruptionBudget& budget = catalog_.inventory().budgets[index];
      const kube::Meta& pod = catalog_.pod(pods[at].pod).meta;
      if (pod.labels.empty() || budget.selector.matches_everything() ||
          std::ranges::count(budget.disrupted_pods, pod.name) > 0) {
        continue;
      }
      const auto [allowed, is_new] = allowed_.try_emplace(index);
      if (is_new) allowed->second = handle_.world().shared<BudgetStatuses>().allowed(index);
      ++spent[index];
      if (spent[index] > allowed->second) violates_[at] = true;
    }
  }
}

VictimSearch::Finding VictimSearch::search(Attempt& attempt, NodeId node, Candidate& candidate, Rejections& reasons) {
  const std::span<const Resident> lower = lower_than(attempt.pod_class.priority, node);
  if (lower.empty()) return Finding::no_lower_priority;
  Residents& known = residents_[node];
  if (is_local_ && known.searched_for == &attempt.spec()) {
    candidate = {node, known.victims};
    return Finding::found;
  }
  NodeTrial trial(handle_, attempt, node);
  for (const Resident resident : lower) trial.remove(resident.pod);
  if (!handle_.passes(attempt, node, reasons)) return Finding::does_not_fit;

  // Pods that a budget protects get the first chance to stay.
  mark_violations(lower);
  evicted_.assign(lower.size(), false);
  candidate = {node};
  for (const bool protected_ones : {true, false}) {
    for (std::size_t at = 0; at < lower.size(); ++at) {
      if (violates_[at] != protected_ones) continue;
      trial.add(lower[at].pod);
      discarded_.clear();
      if (handle_.passes(attempt, node, discarded_)) continue;
      trial.remove(lower[at].pod);
      evicted_[at] = true;
      candidate.budget_violations += protected_ones;
    }
  }
  // Unless they are sorted again, the victims that break a budget come first.
  const bool are_sorted = catalog_.release().has(kube::Behaviour::victims_sorted);
  for (const bool first_ones : {true, false}) {
    for (std::size_t at = 0; at < lower.size(); ++at) {
      if (evicted_[at] && (are_sorted || violates_[at]) == first_ones) candidate.victims.push_back(lower[at].pod);
    }
  }
  const auto is_covered = [&](Resident one) {
    return !catalog_.derived<Budgets>().covering(catalog_.class_id(one.pod)).empty();
  };
  if (is_local_ && (catalog_.inventory().budgets.empty() || std::ranges::none_of(lower, is_covered))) {
    known.searched_for = &attempt.spec();
    known.victims = candidate.victims;
  }
  return Finding::found;
}

}  // namespace koord::sim
