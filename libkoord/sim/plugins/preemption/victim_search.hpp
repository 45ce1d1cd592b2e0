#pragma once

#include "sim/framework/handle.hpp"
#include "sim/plugins/preemption/room_without_victims.hpp"
#include "sim/plugins/preemption/victim_rule.hpp"

namespace koord::sim {

/// Finds, on one node at a time, the fewest and least important pods whose eviction lets a pod in.
///
/// Upstream takes pods off a node and puts them back, and runs the filters after each step. Where the filters say that
/// only the free resources matter, sums give the same answer.
class VictimSearch {
 public:
  enum class Finding { found, no_lower_priority, does_not_fit };

  /// `rule` may be null.
  VictimSearch(Handle& handle, const VictimRule* rule)
      : handle_(handle), rule_(rule), catalog_(handle.catalog()), room_(handle.cluster()) {}

  /// Call it once in an attempt, before its searches. It takes out of `nodes` those whose finding it can tell at once.
  /// It returns how many of them have no pod of a lower priority, and adds the reasons of the others to `reasons`.
  std::uint32_t begin(Attempt& attempt, NodeSet& nodes, Rejections& reasons);

  /// With `does_not_fit`, the filter's reasons are added to `reasons`.
  Finding search(Attempt& attempt, NodeId node, Candidate& candidate, Rejections& reasons);

  /// True if it is known that no pod of the node can be evicted without breaking a budget.
  bool must_break_a_budget(NodeId node) const {
    return is_described_ && marked_.test(node) && all_protected_.test(node);
  }

 private:
  struct Resident {
    PodId pod;
    std::int32_t priority;
    /// What it holds of the first resources, which most pods ask for.
    std::array<std::int64_t, resource::non_zero_cpu> holds;
    /// Its eviction, after that of all the lower pods before it, would break a budget.
    bool is_protected = false;
    bool is_evicted = false;
  };
  /// A node's pods, the most important first.
  struct Residents {
    std::optional<std::uint32_t> revision;
    std::vector<Resident> pods;
    /// What `is_evicted` was worked out for, by sums. It is 0 if it was not.
    std::uint64_t question = 0;
  };

  bool describe_filters(Attempt& attempt);
  void refresh_marks(std::int32_t priority);
  std::span<Resident> lower_than(std::int32_t priority, NodeId node);
  void mark_protected(std::span<Resident> pods, NodeId node);
  void evict_by_sums(std::span<Resident> pods, NodeId node);
  void evict_by_trial(std::span<Resident> pods, NodeTrial& trial, Attempt& attempt, NodeId node);
  Candidate candidate_of(std::span<const Resident> pods, NodeId node) const;

  Handle& handle_;
  const VictimRule* rule_;
  const Catalog& catalog_;
  RoomWithoutVictims room_;
  std::vector<Residents> residents_;

  // Of the current attempt.
  bool is_described_ = false;
  /// Its `other_nodes` are all that need a trial.
  FilterBasis basis_;
  const RoomWithoutVictims::Room* current_room_ = nullptr;
  /// It changes when the free amounts that are needed do.
  std::uint64_t question_ = 0;

  /// The nodes whose pods' `is_protected` is right for `marked_priority_`, and of those, the ones where it holds for
  /// all.
  NodeSet marked_, all_protected_;
  std::int32_t marked_priority_ = 0;
  ChangeLog::Position cluster_seen_ = 0, budgets_seen_ = 0;

  std::vector<std::uint32_t> spent_budgets_;
  std::vector<std::int64_t> spare_;
  Rejections discarded_;
};

}  // namespace koord::sim
