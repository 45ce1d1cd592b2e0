#pragma once

#include "kube/pools/node_pools.hpp"

namespace koord::kube {

/// What a pool has in one input.
struct PoolNodes {
  /// How many of the input's nodes it has.
  std::size_t size = 0;
  NodeTemplate model;
};

/// For each pool. As with cluster-autoscaler, the model is a copy of a healthy node of the pool, and only without one,
/// its template. A pool that has neither a node nor a template is bad input.
std::vector<PoolNodes> find_pool_nodes(const NodePools& file, const Inventory& inventory, Notes& notes);

/// The nodes that a run may add to one pool, by name.
struct PoolSpares {
  /// In an input without any node, the pool starts with its minimum. Those are there from the start.
  std::vector<std::string> first_nodes;
  /// Planned ones, in the order in which they are to join. There is at least one, to show what fits on a new node.
  std::vector<std::string> spares;
};

/// Plans nodes for each of inventory.node_pools, if there are any, before settle(). Their number is a guess from what
/// the pods ask for, and at least the pool's `least_spares`.
std::vector<PoolSpares> plan_pools(Inventory& inventory);

}  // namespace koord::kube
