#include "sim/scenario/loss.hpp"

#include "kube/controllers/pod_maker.hpp"
#include "sim/plugins/preemption/budgets.hpp"

namespace koord::sim {
namespace {

bool is_made_again(const kube::Pod& pod, const kube::Inventory& inventory) {
  const kube::Workload* workload = inventory.top_controller_of(pod.meta);
  if (workload == nullptr) return static_cast<bool>(pod.meta.controller);
  return !workload->meta.terminating && workload->pod.node_name.empty();
}

std::vector<ExceededBudget> exceeded_budgets_of(std::span<const PodId> pods, const Cluster& cluster) {
  const Catalog& catalog = cluster.catalog();
  const auto& budgets = catalog.derived<Budgets>();
  std::map<std::uint32_t, std::int64_t> disrupted;
  for (const PodId pod : pods) {
    for (const std::uint32_t budget : budgets.covering(catalog.class_id(pod)))
      disrupted[budget] += catalog.pod(pod).ready;
  }
  std::vector<ExceededBudget> exceeded_budgets;
  for (const auto& [budget, count] : disrupted) {
    const std::int64_t allowed = budgets.allowed(budget, cluster);
    if (count > allowed) exceeded_budgets.push_back({&catalog.inventory().budgets[budget], allowed, count});
  }
  return exceeded_budgets;
}

void note_what_stands_in(const kube::Pod& pod, World& world) {
  if (world.catalog().inventory().top_controller_of(pod.meta) == nullptr) {
    world.notes().assume("controller-not-in-input",
                         "a pod whose controller is not in the input is taken to be made again as it was");
  }
  if (pod.meta.controller.kind == "Job")
    world.notes().assume("job-has-retries", "a Job that loses a pod is taken to have retries left");
  if (std::ranges::any_of(pod.spec->volumes, [](const kube::Volume& volume) { return volume.ephemeral.has_value(); })) {
    world.notes().assume("ephemeral-volumes-kept",
                         "a pod that is made again keeps its ephemeral volumes, though a real one would get new ones");
  }
}

}  // namespace

bool belongs_to_its_node(const kube::Pod& pod) {
  return pod.meta.controller.kind == "DaemonSet" || pod.meta.controller.kind == "Node" ||
         pod.meta.annotations.find("kubernetes.io/config.mirror") != nullptr;
}

NodeId daemon_target(PodId id, const Catalog& catalog) {
  const kube::Pod& pod = catalog.pod(id);
  if (pod.meta.controller.kind != "DaemonSet") return no_node;
  return catalog.find_node(kube::daemon_target(pod));
}

Loss lose_nodes(World& world, std::span<const NodeId> nodes) {
  const Catalog& catalog = world.catalog();
  Loss loss{{nodes.begin(), nodes.end()}};
  std::vector<PodId> disrupted;
  for (const NodeId node : nodes) {
    std::ranges::copy_if(world.cluster().pods_on(node), std::back_inserter(disrupted), [&](PodId pod) {
      return !catalog.pod(pod).meta.terminating && !belongs_to_its_node(catalog.pod(pod));
    });
  }
  std::ranges::sort(disrupted);
  loss.exceeded_budgets = exceeded_budgets_of(disrupted, world.cluster());
  for (const PodId pod : disrupted) {
    const bool returns = is_made_again(catalog.pod(pod), catalog.inventory());
    (returns ? loss.displaced : loss.lost).push_back(pod);
    if (returns) note_what_stands_in(catalog.pod(pod), world);
  }
  for (const NodeId node : nodes) world.remove_node(node);
  return loss;
}

}  // namespace koord::sim
