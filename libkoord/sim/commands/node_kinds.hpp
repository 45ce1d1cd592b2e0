#pragma once

#include "kube/pools/node_pools.hpp"
#include "sim/commands/options.hpp"
#include "sim/scenario/new_nodes.hpp"

/// Where the nodes come from that `capacity` and `upgrade` add.
namespace koord::sim {

/// The Nodes of a file with what comes with them, completed from the cluster in `inventory`.
std::vector<kube::NodeTemplate> read_node_templates(const std::string& file, const kube::LoadOptions& loading,
                                                    kube::Inventory& inventory);

/// One for each template, all at one price.
std::vector<NodeKind> kinds_of_templates(std::vector<kube::NodeTemplate> templates);

/// One for each pool, with the pools as they are before any node is added.
struct PoolKinds {
  std::vector<NodeKind> kinds;
  PoolsResult pools;
};
/// Without any price, all pools cost the same. A price for only some is bad input.
PoolKinds kinds_of_pools(const kube::NodePools& file, std::span<const std::string> deleted_nodes,
                         kube::Inventory& inventory);

}  // namespace koord::sim
