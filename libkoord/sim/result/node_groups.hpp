#pragma once

#include "sim/result/cluster_result.hpp"

namespace koord::sim {

/// How full the nodes of one zone or pool are. Drained and lost nodes take no pods, so they do not count.
struct GroupUse {
  std::string_view value;
  std::size_t nodes = 0;
  /// As in ClusterResult::resources, without the figures by node.
  std::vector<ResourceUse> resources;
};

/// The nodes divided by one label.
struct NodeGrouping {
  std::string_view word;  // "zone" or "pool"
  std::string_view label;
  /// By value. Nodes without the label have the empty one.
  std::vector<GroupUse> groups;
};

/// By pool and by zone, each only if it divides the nodes.
std::vector<NodeGrouping> node_groupings(const ClusterResult& cluster);

}  // namespace koord::sim
