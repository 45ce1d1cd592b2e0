#pragma once

#include "sim/framework/scheduler.hpp"

namespace koord::sim {

/// A copy of a cluster in which pods are tried on nodes by the filters alone, as cluster-autoscaler does in its
/// ClusterSnapshot. Nothing is scored, preempted or bound, and no extender is asked.
class Sandbox final : Scheduler::Listener {
 public:
  /// It keeps nothing of `world`. The config must outlive it.
  Sandbox(const World& world, const Config& config);
  Sandbox(const Sandbox&) = delete;

  World& world() { return scheduler_.world(); }
  const World& world() const { return scheduler_.world(); }
  const Cluster& cluster() const { return scheduler_.cluster(); }
  const Catalog& catalog() const { return scheduler_.catalog(); }
  const Config& config() const { return config_; }

  /// Adds a planned node, with the pods that it would have from the start.
  void add_node(NodeId node);

  // Each of these is for a pod that is on no node.
  /// Why the node does not take the pod, or nothing if it does.
  std::optional<std::string> refusal(PodId pod, NodeId node);
  /// Returns whether the node took it.
  bool place_on(PodId pod, NodeId node);
  /// On the first of `nodes` that takes it, searching on from the last hit. Returns that node, or `no_node`.
  NodeId place_on_any(PodId pod, const NodeSet& nodes);
  /// Puts the pods where they fit, the highest priority first, and returns those that fit nowhere.
  std::vector<PodId> place_where_they_fit(std::vector<PodId> pods);

  /// After place_on() or place_on_any() has failed: why, in the scheduler's words.
  std::string last_failure(std::uint32_t nodes_tried) const;
  bool last_failed_at(std::string_view plugin) const;

 private:
  void pod_bound(PodId) override {}
  void pod_preempted(PodId) override {}

  Handle& handle_for(PodId pod) const;
  bool prepare(Handle& handle, Attempt& attempt);
  bool passes(Handle& handle, Attempt& attempt, NodeId node);
  bool reserve(Handle& handle, Attempt& attempt, NodeId node);

  const Config& config_;
  const RunOptions options_;
  Scheduler scheduler_;
  NodeId next_start_ = 0;
  /// Of the last try.
  Status refusal_of_all_;
  Rejections rejections_;
  std::vector<NodeBatch::Lane> lanes_;
};

}  // namespace koord::sim
