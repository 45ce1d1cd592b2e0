#include "sim/scenario/pools_result.hpp"

#include "kube/pools/pool_labels.hpp"

namespace koord::sim {
namespace {

PoolResult result_of_pool(const PoolGroup& group, const Autoscaler::Growth& growth, const Engine& engine) {
  const Catalog& catalog = engine.catalog();
  PoolResult result = pool_result(*group.pool, group.size_in(engine.input().cluster) - group.first_nodes.size());
  for (const NodeId node : group.first_nodes) result.added.push_back(catalog.node_name(node));
  for (const NodeId node : growth.nodes) result.added.push_back(catalog.node_name(node));
  NodeSet replacements = group.members;
  replacements &= engine.cluster().nodes();
  replacements -= engine.input().cluster.nodes();
  for (const NodeId node : growth.nodes) replacements.reset(node);
  replacements.for_each([&](NodeId node) { result.added.push_back(catalog.node_name(node)); });
  result.removed = result.before + result.added.size() - group.size_in(engine.cluster());
  // The scheduler may have given a pod's room to another, so that the pool grew for it again.
  for (const PodId pod : std::set(growth.pods.begin(), growth.pods.end())) result.pods.push_back(&catalog.pod(pod));
  return result;
}

}  // namespace

PoolResult pool_result(const kube::NodePool& pool, std::size_t size) {
  return {.name = pool.name, .min = pool.min, .max = pool.max, .price = pool.price, .before = size};
}

std::optional<PoolsResult> pools_result(const Engine& engine) {
  const Autoscaler* autoscaler = engine.autoscaler();
  if (autoscaler == nullptr) return std::nullopt;
  const SettledInput& input = engine.input();
  PoolsResult result{.expander = input.catalog.inventory().node_pools->expander_text(),
                     .unhelped = autoscaler->unhelped(),
                     .other_nodes = input.cluster.node_count()};
  for (std::size_t at = 0; at < input.pool_groups.size(); ++at) {
    result.pools.push_back(result_of_pool(input.pool_groups[at], autoscaler->growth_of(at), engine));
    result.other_nodes -= input.pool_groups[at].size_in(input.cluster);
  }
  std::ranges::stable_sort(result.unhelped, std::greater(), [](const UnhelpedPods& some) { return some.pods.size(); });
  return result;
}

std::vector<std::string> nodes_added_since(const Engine& base, const Engine& fork) {
  std::vector<std::string> names;
  for (std::size_t pool = 0; fork.autoscaler() != nullptr && pool < fork.input().pool_groups.size(); ++pool) {
    const std::span<const NodeId> all = fork.autoscaler()->growth_of(pool).nodes;
    for (const NodeId node : all.subspan(base.autoscaler()->growth_of(pool).nodes.size()))
      names.push_back(fork.catalog().node_name(node));
  }
  return names;
}

void note_autoscaler_rules(const kube::Inventory& inventory, kube::Notes& notes, bool has_timers) {
  notes.assume("autoscaler-rules",
               has_timers ? "nodes come and go by the rules and the timers of cluster-autoscaler 1.34, and each starts "
                            "after its pool's startupDelay"
                          : "nodes come and go by the rules of cluster-autoscaler 1.34, without its timers");
  const auto is_karpenters = [](const kube::Node& node) {
    return node.meta.labels.find(kube::karpenter_pool_label) != nullptr;
  };
  if (std::ranges::any_of(inventory.nodes, is_karpenters)) {
    notes.warn("karpenter-not-modelled",
               "some nodes are Karpenter's, and its own choice of machines and its consolidation are not modelled");
  }
}

}  // namespace koord::sim
