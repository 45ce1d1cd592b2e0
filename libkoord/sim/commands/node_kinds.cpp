#include "sim/commands/node_kinds.hpp"

#include "kube/pools/plan_pools.hpp"
#include "sim/scenario/pools_result.hpp"

namespace koord::sim {

std::vector<kube::NodeTemplate> read_node_templates(const std::string& file, const kube::LoadOptions& loading,
                                                    kube::Inventory& inventory) {
  kube::Inventory own;
  kube::read_objects({file}, [&](const kube::Object& object) { kube::load_object(object, loading, own); });
  std::vector<kube::NodeTemplate> templates = kube::templates_in(own);
  if (templates.empty()) throw Error::bad_input("holds no Node", {.file = file});
  const kube::NodeTemplates cluster(inventory);
  for (kube::NodeTemplate& model : templates) model = cluster.complete(std::move(model), inventory.notes);
  return templates;
}

std::vector<NodeKind> kinds_of_templates(std::vector<kube::NodeTemplate> templates) {
  std::vector<NodeKind> kinds;
  for (kube::NodeTemplate& model : templates) {
    std::string prefix = model.node.meta.name;
    kinds.push_back({.prefix = std::move(prefix), .model = std::move(model), .most = kube::most_nodes_in_a_pool});
  }
  return kinds;
}

PoolKinds kinds_of_pools(const kube::NodePools& file, std::span<const std::string> deleted_nodes,
                         kube::Inventory& inventory) {
  const auto has_price = [](const kube::NodePool& pool) { return pool.price.has_value(); };
  const auto without_price = std::ranges::find_if_not(file.pools, has_price);
  if (without_price != file.pools.end() && std::ranges::any_of(file.pools, has_price))
    throw Error::bad_input("needs a price, to be compared with the pools that have one", without_price->place);

  std::vector<kube::PoolNodes> found = kube::find_pool_nodes(file, inventory, inventory.notes);
  PoolKinds made{.pools = {.other_nodes = inventory.nodes.size()}};
  for (std::size_t at = 0; at < found.size(); ++at) {
    made.pools.pools.push_back(pool_result(file.pools[at], found[at].size));
    made.pools.other_nodes -= found[at].size;
  }
  for (const std::string& name : std::set(deleted_nodes.begin(), deleted_nodes.end())) {
    if (const std::optional<std::size_t> pool = file.pool_of(*inventory.nodes.find(name)))
      ++made.pools.pools[*pool].removed;
  }
  for (std::size_t at = 0; at < found.size(); ++at) {
    const kube::NodePool& pool = file.pools[at];
    const std::size_t size = made.pools.pools[at].after();
    made.kinds.push_back({.prefix = pool.node_prefix(),
                          .model = std::move(found[at].model),
                          .least = pool.min - std::min(pool.min, size),
                          .most = pool.max - std::min(pool.max, size),
                          .price = pool.price.value_or(1)});
  }
  return made;
}

}  // namespace koord::sim
