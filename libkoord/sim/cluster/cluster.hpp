#pragma once

#include "sim/cluster/catalog.hpp"
#include "sim/cluster/change_log.hpp"

namespace koord::sim {

/// One resource's use by NodeId, padded as an Allocatable is.
struct Usage {
  /// Wide enough that no sum of requests overflows.
  std::vector<__int128> used;
  /// Allocatable less used; negative on an overfull node.
  std::vector<std::int64_t> free;
  std::vector<double> real_used;
};

/// Which pods are on which nodes: the NodeInfos of pkg/scheduler/framework/types.go, kept as columns. A copy is cheap,
/// so scenarios start from copies of one.
class Cluster {
 public:
  /// With the pods that the input has on nodes.
  explicit Cluster(const Catalog& catalog);

  const Catalog& catalog() const { return *catalog_; }
  /// The catalog's, without those that were removed, or are only planned.
  const NodeSet& nodes() const { return nodes_; }
  std::uint32_t node_count() const { return node_count_; }
  /// The nodes that were cordoned in this run, and those that were lost. Both have taints that the input does not show.
  const NodeSet& cordoned() const { return cordoned_; }
  const NodeSet& unreachable() const { return unreachable_; }
  /// The nodes of those two kinds whose new taints keep a pod with these tolerations away.
  NodeSet newly_forbidding(const kube::Tolerations& tolerations) const;
  bool added_taints_forbid(NodeId node, const kube::Tolerations& tolerations) const;
  /// Goes up whenever a node comes, goes, or gets a taint.
  std::uint32_t node_changes() const { return node_changes_; }

  /// False for a pod that has not been created yet, or is deleted.
  bool exists(PodId pod) const { return existing_pods_.test(pod); }
  /// The pod that has this name now, or `no_pod`.
  PodId find_pod(std::string_view ns, std::string_view name) const;
  /// Or `no_node`.
  NodeId node_of(PodId pod) const { return node_of_[pod]; }
  /// In no particular order.
  std::span<const PodId> pods_on(NodeId node) const { return pods_on_[node]; }
  const Usage& usage(ResourceId resource) const { return usage_[resource]; }
  /// The part of that use which is no pod's, but room that a Reservation holds.
  __int128 aside(ResourceId resource, NodeId node) const { return aside_.empty() ? 0 : aside_[resource][node]; }
  /// Changes whenever a pod comes to the node or leaves it, and with note_change().
  std::uint32_t revision(NodeId node) const { return revisions_[node]; }
  /// The nodes whose revision has changed.
  const ChangeLog& changed_nodes() const { return changed_nodes_; }
  /// No pod that is on a node has a lower priority.
  std::int32_t priority_floor() const { return priority_floor_; }

  /// Once a Scheduler has the cluster, move pods through its World, which keeps the plugins' counts in step.
  void add(PodId pod, NodeId node);
  void remove(PodId pod);
  /// The node must hold no pod: World::remove_node takes them off first. One that is gone already is ignored.
  void remove_empty_node(NodeId node);
  void add_node(NodeId node);
  void cordon(NodeId node);
  void make_unreachable(NodeId node);
  void set_exists(PodId pod, bool exists);
  /// Counts the amounts as used on the node, though no pod has them. A `sign` of -1 gives them back.
  void set_aside(NodeId node, Amounts amounts, int sign);
  /// What the pods of the node hold has changed, so what was worked out about it is stale.
  void note_change(NodeId node);

  /// Whether each node's usage is the sum of its pods' and what is set aside, and those are the pods that name it.
  bool usage_agrees_with_pods() const;

  /// For a NodeTrial. They change the node's pods and its usage, and leave node_of() and revision() as they are.
  void add_to_node_info(PodId pod, NodeId node);
  void remove_from_node_info(PodId pod, NodeId node);

 private:
  void count_usage(Amounts amounts, NodeId node, int sign);
  const Catalog* catalog_;
  NodeSet nodes_;
  std::uint32_t node_count_;
  NodeSet cordoned_, unreachable_;
  std::uint32_t node_changes_ = 0;
  Bitset existing_pods_;
  std::vector<NodeId> node_of_;
  std::vector<std::vector<PodId>> pods_on_;
  std::vector<Usage> usage_;
  std::vector<std::vector<__int128>> aside_;  // by resource and node, once there is any
  std::vector<std::uint32_t> revisions_;
  ChangeLog changed_nodes_;
  std::int32_t priority_floor_ = INT32_MAX;
};

}  // namespace koord::sim
