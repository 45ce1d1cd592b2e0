#include "sim/autoscaler/planned_nodes.hpp"

#include "kube/controllers/owners.hpp"

namespace koord::sim {

PlannedNodePods::PlannedNodePods(const Catalog& catalog) {
  for (PodId id = 0; id < catalog.pod_count(); ++id) {
    const kube::Pod& pod = catalog.pod(id);
    if (!pod.planned || !kube::belongs_to_its_node(pod.meta) || !pod.extras().refusal.empty()) continue;
    const NodeId node = catalog.find_node(kube::daemon_target(pod));
    if (node != no_node && catalog.node(node).planned) by_node_[node].push_back(id);
  }
}

std::span<const PodId> PlannedNodePods::of(NodeId node) const {
  const auto pods = by_node_.find(node);
  return pods != by_node_.end() ? std::span<const PodId>(pods->second) : std::span<const PodId>();
}

bool is_own_pod_of(const NodeSet& nodes, PodId pod, const Catalog& catalog) {
  if (!kube::belongs_to_its_node(catalog.pod(pod).meta)) return false;
  const NodeId node = catalog.find_node(kube::daemon_target(catalog.pod(pod)));
  return node != no_node && nodes.test(node);
}

}  // namespace koord::sim
