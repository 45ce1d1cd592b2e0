// Follows pkg/scheduler/framework/plugins/defaultpreemption/default_preemption.go: SelectVictimsOnNode and
// filterPodsWithPDBViolation.
#include "sim/plugins/preemption/victim_search.hpp"

#include "kube/release/behaviour.hpp"
#include "sim/plugins/preemption/budgets.hpp"

namespace koord::sim {

std::uint32_t VictimSearch::begin(Attempt& attempt, NodeSet& nodes, Rejections& reasons) {
  residents_.resize(catalog_.node_count());
  refresh_marks(attempt.pod_class.priority);
  is_described_ = false;
  if (catalog_.is_plain() || handle_.runs_user_code() || rule_ != nullptr || nodes.none()) return 0;

  current_room_ = &room_.below(attempt.pod_class.priority, nodes);
  const std::uint32_t count = nodes.count();
  nodes &= current_room_->has_victims;
  const std::uint32_t without_victims = count - nodes.count();
  if (without_victims == count || !describe_filters(attempt)) return without_victims;

  NodeSet by_sums = nodes;
  by_sums -= basis_.other_nodes;
  std::vector<NodeBatch::Lane> lanes = NodeBatch::lanes_of(by_sums);
  Rejections rejections;
  NodeBatch batch(lanes, rejections);
  attempt.free_columns = &current_room_->free;
  handle_.run_filters(attempt, batch);
  attempt.free_columns = nullptr;
  // Errors are told in the order of the search.
  if (std::ranges::count(rejections, Code::error, &Rejection::code) > 0) return without_victims;

  is_described_ = true;
  for (const Rejection& rejection : rejections) nodes.word(rejection.word) &= ~rejection.bits;
  reasons.insert(reasons.end(), rejections.begin(), rejections.end());
  return without_victims;
}

/// Sets `basis_` and `question_`. Returns whether every filter could say what it depends on.
bool VictimSearch::describe_filters(Attempt& attempt) {
  const Cluster& cluster = handle_.cluster();
  FilterBasis basis{.other_nodes = catalog_.no_nodes()};
  if (!handle_.describe_filters(attempt, basis)) return false;
  for (const auto& [pod, node] : handle_.world().nominations()) basis.other_nodes.set(node);
  for (const ClassSet* classes : basis.counted_classes) {
    for (const ClassId id : classes->ids) {
      const PodClass& counted = catalog_.classes()[id];
      if (counted.priority >= attempt.pod_class.priority) continue;
      for (const PodId pod : counted.pods) {
        if (cluster.node_of(pod) != no_node) basis.other_nodes.set(cluster.node_of(pod));
      }
    }
  }
  if (question_ == 0 || basis.free_amounts != basis_.free_amounts) ++question_;
  basis_ = std::move(basis);
  return true;
}

void VictimSearch::refresh_marks(std::int32_t priority) {
  if (marked_.word_count() == 0 || priority != marked_priority_ || catalog_.is_plain()) {
    marked_ = catalog_.no_nodes();
    all_protected_ = catalog_.no_nodes();
    marked_priority_ = priority;
  }
  handle_.cluster().changed_nodes().catch_up(marked_, cluster_seen_);
  if (catalog_.inventory().budgets.empty()) return;
  handle_.world().shared<BudgetStatuses>().changed_nodes().catch_up(marked_, budgets_seen_);
}

std::span<VictimSearch::Resident> VictimSearch::lower_than(std::int32_t priority, NodeId node) {
  const Cluster& cluster = handle_.cluster();
  Residents& known = residents_[node];
  if (known.revision != cluster.revision(node) || catalog_.is_plain() || rule_ != nullptr) {
    known.revision = cluster.revision(node);
    marked_.reset(node);
    known.pods.clear();
    for (const PodId pod : cluster.pods_on(node)) {
      const PodClass& pod_class = catalog_.class_of(pod);
      if (rule_ != nullptr && !rule_->may_evict(pod)) continue;
      Resident& resident = known.pods.emplace_back(Resident{pod, pod_class.priority});
      for (ResourceId id = 0; id < resident.holds.size(); ++id) resident.holds[id] = amount_of(pod_class.holds, id);
    }
    std::sort(known.pods.begin(), known.pods.end(), [&](const Resident& left, const Resident& right) {
      if (left.priority != right.priority) return left.priority > right.priority;
      return std::pair(handle_.world().start_time(left.pod), left.pod) <
             std::pair(handle_.world().start_time(right.pod), right.pod);
    });
  }
  return {std::ranges::partition_point(known.pods, [&](const Resident& one) { return one.priority >= priority; }),
          known.pods.end()};
}

void VictimSearch::mark_protected(std::span<Resident> pods, NodeId node) {
  if (marked_.test(node)) return;
  marked_.set(node);
  residents_[node].question = 0;
  for (Resident& resident : pods) resident.is_protected = false;
  all_protected_.reset(node);
  if (catalog_.inventory().budgets.empty()) return;

  const auto& budgets = catalog_.derived<Budgets>();
  const auto& statuses = handle_.world().shared<BudgetStatuses>();
  spent_budgets_.clear();
  for (Resident& resident : pods) {
    for (const std::uint32_t index : budgets.covering(catalog_.class_id(resident.pod))) {
      const kube::DisruptionBudget& budget = catalog_.inventory().budgets[index];
      const kube::Meta& pod = catalog_.pod(resident.pod).meta;
      if (pod.labels.empty() || budget.selector.matches_everything() ||
          std::ranges::count(budget.disrupted_pods, pod.name) > 0) {
        continue;
      }
      spent_budgets_.push_back(index);
      if (std::ranges::count(spent_budgets_, index) > statuses.allowed(index)) resident.is_protected = true;
    }
  }
  if (std::ranges::all_of(pods, &Resident::is_protected)) all_protected_.set(node);
}

VictimSearch::Finding VictimSearch::search(Attempt& attempt, NodeId node, Candidate& candidate, Rejections& reasons) {
  const std::span<Resident> lower = lower_than(attempt.pod_class.priority, node);
  if (lower.empty()) return Finding::no_lower_priority;
  if (is_described_ && !basis_.other_nodes.test(node)) {
    mark_protected(lower, node);
    if (std::exchange(residents_[node].question, question_) != question_) evict_by_sums(lower, node);
  } else {
    NodeTrial trial(handle_, attempt, node);
    for (const Resident& resident : lower) trial.remove(resident.pod);
    if (!handle_.passes(attempt, node, reasons)) return Finding::does_not_fit;
    mark_protected(lower, node);
    residents_[node].question = 0;
    evict_by_trial(lower, trial, attempt, node);
  }
  candidate = candidate_of(lower, node);
  return Finding::found;
}

/// Each pod stays if there is room for it. Those that a budget protects get the first chance.
void VictimSearch::evict_by_trial(std::span<Resident> pods, NodeTrial& trial, Attempt& attempt, NodeId node) {
  for (Resident& resident : pods) resident.is_evicted = true;
  const auto meets_the_rule = [&] {
    std::vector<PodId> absent;
    for (const Resident& resident : pods) {
      if (resident.is_evicted) absent.push_back(resident.pod);
    }
    return rule_->is_met_without(absent);
  };
  for (const bool protected_ones : {true, false}) {
    for (Resident& resident : pods) {
      if (resident.is_protected != protected_ones) continue;
      trial.add(resident.pod);
      discarded_.clear();
      resident.is_evicted = !handle_.passes(attempt, node, discarded_);
      if (rule_ != nullptr && !resident.is_evicted) resident.is_evicted = !meets_the_rule();
      if (resident.is_evicted) trial.remove(resident.pod);
    }
  }
}

void VictimSearch::evict_by_sums(std::span<Resident> pods, NodeId node) {
  const std::vector<Amount>& needed = basis_.free_amounts;
  spare_.clear();
  for (const auto [id, amount] : needed) spare_.push_back(current_room_->free[id][node] - amount);
  for (const bool protected_ones : {true, false}) {
    for (Resident& resident : pods) {
      if (resident.is_protected != protected_ones) continue;
      const auto held = [&](std::size_t at) {
        const ResourceId id = needed[at].resource;
        return id < resident.holds.size() ? resident.holds[id] : amount_of(catalog_.class_of(resident.pod).holds, id);
      };
      resident.is_evicted = false;
      for (std::size_t at = 0; at < needed.size(); ++at) resident.is_evicted |= held(at) > spare_[at];
      if (resident.is_evicted) continue;
      for (std::size_t at = 0; at < needed.size(); ++at) spare_[at] -= held(at);
    }
  }
}

Candidate VictimSearch::candidate_of(std::span<const Resident> pods, NodeId node) const {
  Candidate candidate{node};
  candidate.victims.reserve(std::ranges::count_if(pods, &Resident::is_evicted));
  // Unless they are sorted again, the victims that break a budget come first.
  const bool are_sorted = catalog_.release().has(kube::Behaviour::victims_sorted);
  for (const Resident& resident : pods) {
    if (!resident.is_evicted) continue;
    const bool goes_ahead = resident.is_protected && !are_sorted;
    std::vector<PodId>& victims = candidate.victims;
    victims.insert(goes_ahead ? victims.begin() + candidate.budget_violations : victims.end(), resident.pod);
    if (resident.is_protected) ++candidate.budget_violations;
  }
  return candidate;
}

}  // namespace koord::sim
