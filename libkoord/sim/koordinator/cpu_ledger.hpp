#pragma once

#include <unordered_map>

#include "sim/framework/world.hpp"
#include "sim/koordinator/cpu_picker.hpp"

namespace koord::sim {

/// Which pods have which CPUs and how much of which NUMA nodes: those of the input by their annotations, and those that
/// this run has placed.
class CpuLedger : public SharedState {
 public:
  struct Holding : koordinator::NumaAllocation {
    CpuExclusivePolicy exclusive = CpuExclusivePolicy::none;
  };

  explicit CpuLedger(World& world);
  std::unique_ptr<SharedState> carry_to(World& world) const override;

  /// By the pods that are on the node now, so that a trial's evictions count.
  TakenCpus taken_on(NodeId node, CpuExclusivePolicy exclusive) const;
  void give(PodId pod, Holding holding) { holdings_[pod] = std::move(holding); }
  /// Null if the pod has neither CPUs nor a share of a NUMA node.
  const Holding* holding_of(PodId pod) const;
  void pod_added(PodId pod, NodeId) override { holdings_.erase(pod); }
  void pod_removed(PodId pod, NodeId) override { holdings_.erase(pod); }

 private:
  const Cluster& cluster_;
  std::unordered_map<PodId, Holding> holdings_;
};

}  // namespace koord::sim
