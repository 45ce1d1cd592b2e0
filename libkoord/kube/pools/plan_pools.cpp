#include "kube/pools/plan_pools.hpp"

#include <fmt/core.h>

#include "kube/api/requests.hpp"
#include "kube/controllers/owners.hpp"
#include "kube/controllers/spare_nodes.hpp"

namespace koord::kube {
namespace {

bool is_fit_to_copy(const Node& node) {
  return !node.unschedulable && std::ranges::none_of(node.taints, [](const Taint& taint) {
    return taint.key.starts_with("node.kubernetes.io/");
  });
}

NodeTemplate model_for(const NodePool& pool, std::span<const Node* const> members, const NodeTemplates& templates,
                       Notes& notes) {
  const auto healthy = std::ranges::find_if(members, [](const Node* node) { return is_fit_to_copy(*node); });
  if (healthy == members.end() && pool.written_template) return templates.complete(*pool.written_template, notes);
  if (members.empty()) {
    throw Error::bad_input(fmt::format("pool {} has no template, and its selector matches no node", pool.name),
                           pool.place);
  }
  const Node& original = healthy != members.end() ? **healthy : *members.front();
  const auto differs = [&](const Node* node) {
    return node->meta.labels[zone_label] != original.meta.labels[zone_label] ||
           node->allocatable["cpu"] != original.allocatable["cpu"];
  };
  if (std::ranges::any_of(members, differs)) {
    notes.assume("pool-is-mixed", fmt::format("the nodes of pool {} differ in zone or size, and its new ones are all "
                                              "copies of {}",
                                              pool.name, original.meta.name));
  }
  return templates.copy_of(original);
}

struct WantedPods {
  const PodSpec* spec;
  ResourceList requests;
  double count;
};

/// The pending pods, and the replicas that manifests and edits add.
std::vector<WantedPods> wanted_pods(const Inventory& inventory) {
  std::vector<WantedPods> wanted;
  std::unordered_map<const PodSpec*, std::size_t> positions;
  const auto add = [&](const PodSpec& spec, std::int64_t count) {
    if (count <= 0) return;
    const auto [position, is_new] = positions.try_emplace(&spec, wanted.size());
    if (is_new) {
      wanted.push_back({&spec, pod_requests(spec), 0});
      wanted.back().requests.fill_from(pod_limits(spec));
    }
    wanted[position->second].count += static_cast<double>(count);
  };
  for (const Pod& pod : inventory.pods) add(*pod.spec, pod.is_pending() ? 1 : 0);
  for (const ObjectList<Workload>& list : inventory.workloads) {
    for (const Workload& workload : list) {
      if (workload.live != nullptr) {
        add(*workload.pod.spec, workload.replicas - workload.live->replicas);
      } else if (workload.meta.is_raw()) {
        add(*workload.pod.spec, workload.replicas);
      }
    }
  }
  return wanted;
}

/// About how many such nodes the pods would fill.
double nodes_filled(std::span<const WantedPods> wanted, const Node& node) {
  double nodes = 0;
  for (const auto& [spec, requests, count] : wanted) {
    if (!spec->selects_node(node.meta.name, node.meta.labels) || forbidding_taint(node.taints, spec->tolerations))
      continue;
    double share = 1 / std::max(1.0, node.allocatable["pods"].real());
    for (const auto& [resource, amount] : requests)
      share = std::max(share, amount.real() / std::max(1e-9, node.allocatable[resource].real()));
    if (share <= 1) nodes += share * count;
  }
  return nodes;
}

}  // namespace

std::vector<PoolNodes> find_pool_nodes(const NodePools& file, const Inventory& inventory, Notes& notes) {
  notes.add_all(file.notes);
  std::vector<std::vector<const Node*>> members(file.pools.size());
  for (const Node& node : inventory.nodes) {
    const std::optional<std::size_t> pool = file.pool_of(node);
    if (pool && !node.planned) members[*pool].push_back(&node);
  }
  const NodeTemplates templates(inventory);
  std::vector<PoolNodes> found;
  for (std::size_t at = 0; at < file.pools.size(); ++at) {
    std::ranges::sort(members[at], {}, [](const Node* node) -> const std::string& { return node->meta.name; });
    found.push_back({members[at].size(), model_for(file.pools[at], members[at], templates, notes)});
  }
  return found;
}

std::vector<PoolSpares> plan_pools(Inventory& inventory) {
  if (inventory.node_pools == nullptr) return {};
  const NodePools& file = *inventory.node_pools;
  const std::vector<PoolNodes> found = find_pool_nodes(file, inventory, inventory.notes);
  const std::vector<WantedPods> wanted = wanted_pods(inventory);
  const bool is_new_cluster = inventory.nodes.empty();
  // With balancing, one pool's nodes stand in for those of all that are like it.
  std::size_t all_maximums = 0;
  for (const NodePool& pool : file.pools) all_maximums += pool.max;

  std::vector<PoolSpares> planned;
  for (std::size_t at = 0; at < file.pools.size(); ++at) {
    const NodePool& pool = file.pools[at];
    const NodeTemplate& model = found[at].model;
    const auto most = static_cast<double>(std::min(file.balances ? all_maximums : pool.max, most_nodes_in_a_pool));
    const auto guess = static_cast<std::size_t>(std::min(most, 1.25 * nodes_filled(wanted, model.node) + 16));
    PoolSpares& own = planned.emplace_back();
    if (is_new_cluster) own.first_nodes = add_nodes(model, pool.node_prefix(), pool.min, Joins::at_once, inventory);
    own.spares =
        add_nodes(model, pool.node_prefix(), std::max(guess + 1, pool.least_spares), Joins::when_added, inventory);
    // Two selectors that both take a new node would count it twice.
    file.pool_of(*inventory.nodes.find(own.spares.front()));
  }
  return planned;
}

}  // namespace koord::kube
