#pragma once

#include "sim/framework/handle.hpp"
#include "sim/koordinator/futile_preemptions.hpp"

namespace koord::sim {

/// Coscheduling's preemption, which makes room for all the pending pods of a job, or evicts nothing. It reads no
/// PodDisruptionBudget.
class JobPreemption {
 public:
  explicit JobPreemption(Handle& handle);

  /// `job` has the attempt's pod, and the other pending pods of its gang group. The message has no prefix.
  PostFilterResult preempt(Attempt& attempt, const Diagnosis& diagnosis, std::span<const PodId> job);

 private:
  /// The pods of one node that a pod of some priority may evict.
  struct PossibleVictims {
    std::optional<std::uint32_t> revision;
    std::int32_t below = 0;
    /// In the order in which they get the chance to stay.
    std::vector<PodId> pods;
    /// Each distinct one, and that of the first pod of each job.
    std::vector<std::int32_t> priorities, job_priorities;
  };
  struct Placement {
    NodeId node;
    std::vector<PodId> members, victims;
  };

  bool awaits_earlier_victims(const Attempt& attempt, const NodeSet& hopeful, std::span<const PodId> job) const;
  const PossibleVictims& possible_victims(NodeId node, std::int32_t priority);
  /// Empty if none of the nodes has a possible victim.
  std::vector<NodeId> cheapest_first(const NodeSet& nodes, std::int32_t priority);
  /// Puts as many of the members on the node as fit, from the first on. If that is not all, it adds to `reasons`.
  Placement fill(Attempt& attempt, NodeId node, std::span<const PodId> members, Rejections& reasons);
  PostFilterResult carry_out(Attempt& attempt, const Diagnosis& diagnosis, const std::vector<Placement>& plan);

  Handle& handle_;
  World& world_;
  const Catalog& catalog_;
  const FutilePreemptions& futile_;
  std::vector<PossibleVictims> by_node_;
};

}  // namespace koord::sim
