#pragma once

#include <span>

#include "kube/api/node.hpp"
#include "sim/cluster/ids.hpp"

namespace koord::sim {

/// One resource at the end of a run, in the scheduler's units: millicores, bytes or a count.
struct ResourceUse {
  std::string_view name;
  /// Summed over the nodes that are present.
  std::int64_t allocatable = 0, requested = 0;
  /// By NodeId.
  std::vector<std::int64_t> allocatable_by_node, requested_by_node;

  double share() const {
    return allocatable > 0 ? static_cast<double>(requested) / static_cast<double>(allocatable) : 0;
  }
};

/// The nodes at the end of a run, and how full they are.
struct ClusterResult {
  /// By NodeId, with those that were drained.
  std::vector<const kube::Node*> nodes;
  std::vector<NodeId> nodes_by_name;
  /// Those that were not removed, and of those, the ones that are neither cordoned nor down.
  NodeSet present, in_use;
  /// cpu, memory, every other resource that a node has or a pod holds, and last, pods.
  std::vector<ResourceUse> resources;

  const std::string& node_name(NodeId node) const { return nodes[node]->meta.name; }
};

}  // namespace koord::sim
