#include "sim/autoscaler/node_groups.hpp"

namespace koord::sim {

std::size_t PoolGroup::size_in(const Cluster& cluster) const {
  NodeSet present = members;
  present &= cluster.nodes();
  return present.count();
}

std::vector<PoolGroup> group_nodes(const Catalog& catalog, std::span<const kube::PoolSpares> planned) {
  if (planned.empty()) return {};
  const kube::NodePools& file = *catalog.inventory().node_pools;
  std::vector<PoolGroup> groups;
  NodeSet made_for_a_pool = catalog.no_nodes();
  for (std::size_t at = 0; at < planned.size(); ++at) {
    PoolGroup group{&file.pools[at], catalog.no_nodes()};
    const auto add = [&](const std::string& name) {
      const NodeId node = catalog.find_node(name);
      group.members.set(node);
      return node;
    };
    for (const std::string& name : planned[at].first_nodes) group.first_nodes.push_back(add(name));
    for (const std::string& name : planned[at].spares) group.spares.push_back(add(name));
    made_for_a_pool |= group.members;
    groups.push_back(std::move(group));
  }
  for (NodeId node = 0; node < catalog.node_count(); ++node) {
    if (made_for_a_pool.test(node)) continue;
    if (const std::optional<std::size_t> pool = file.pool_of(catalog.node(node))) groups[*pool].members.set(node);
  }
  return groups;
}

std::optional<ResourceId> gpu_resource_of(NodeId node, const Catalog& catalog) {
  for (const char* name : {"nvidia.com/gpu", "microsoft.com/directx"}) {
    const std::optional<ResourceId> id = catalog.find_resource(name);
    if (id && catalog.allocatable(*id).amount[node] > 0) return id;
  }
  return std::nullopt;
}

}  // namespace koord::sim
