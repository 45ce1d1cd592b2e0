#pragma once

#include "kube/pools/plan_pools.hpp"
#include "sim/cluster/cluster.hpp"

namespace koord::sim {

/// A pool with its nodes in one catalog, which is cluster-autoscaler's node group.
struct PoolGroup {
  const kube::NodePool* pool;
  /// All that are in it at any time.
  NodeSet members;
  /// As in kube::PoolSpares.
  std::vector<NodeId> first_nodes, spares;

  std::size_t size_in(const Cluster& cluster) const;
};

/// One for each of the inventory's pools, or none if it has no pools. `planned` is what kube::plan_pools() gave.
std::vector<PoolGroup> group_nodes(const Catalog& catalog, std::span<const kube::PoolSpares> planned);

/// The GPUs that cluster-autoscaler knows as such, if the node has any.
std::optional<ResourceId> gpu_resource_of(NodeId node, const Catalog& catalog);

}  // namespace koord::sim
