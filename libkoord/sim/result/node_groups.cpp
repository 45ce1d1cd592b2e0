#include "sim/result/node_groups.hpp"

#include <map>

namespace koord::sim {
namespace {

/// Kubernetes has no label for a pool. These are those of Karpenter, EKS, GKE, AKS, DigitalOcean and kOps, then names
/// that people choose, and last, what most often tells pools apart.
constexpr std::string_view pool_labels[] = {"karpenter.sh/nodepool",
                                            "eks.amazonaws.com/nodegroup",
                                            "cloud.google.com/gke-nodepool",
                                            "kubernetes.azure.com/agentpool",
                                            "doks.digitalocean.com/node-pool",
                                            "kops.k8s.io/instancegroup",
                                            "pool",
                                            "nodepool",
                                            "node-pool",
                                            "node.kubernetes.io/instance-type"};

void add_bounded(std::int64_t& sum, std::int64_t amount) {
  if (__builtin_add_overflow(sum, amount, &sum)) sum = INT64_MAX;
}

std::vector<GroupUse> use_by(std::string_view label, const ClusterResult& cluster) {
  std::map<std::string_view, GroupUse> by_value;
  cluster.in_use.for_each([&](NodeId node) {
    GroupUse& group = by_value[cluster.nodes[node]->meta.labels[label]];
    ++group.nodes;
    group.resources.resize(cluster.resources.size());
    for (std::size_t at = 0; at < cluster.resources.size(); ++at) {
      const ResourceUse& whole = cluster.resources[at];
      group.resources[at].name = whole.name;
      add_bounded(group.resources[at].allocatable, whole.allocatable_by_node[node]);
      add_bounded(group.resources[at].requested, whole.requested_by_node[node]);
    }
  });
  std::vector<GroupUse> groups;
  for (auto& [value, group] : by_value) {
    group.value = value;
    groups.push_back(std::move(group));
  }
  return groups;
}

bool divides(std::string_view label, const ClusterResult& cluster) {
  return std::ranges::any_of(cluster.nodes, [&](const kube::Node* node) {
    return node->meta.labels[label] != cluster.nodes.front()->meta.labels[label];
  });
}

}  // namespace

std::vector<NodeGrouping> node_groupings(const ClusterResult& cluster) {
  std::vector<NodeGrouping> groupings;
  const auto* pool = std::ranges::find_if(pool_labels, [&](std::string_view label) { return divides(label, cluster); });
  if (pool != std::end(pool_labels)) groupings.push_back({"pool", *pool, use_by(*pool, cluster)});
  if (divides(kube::zone_label, cluster))
    groupings.push_back({"zone", kube::zone_label, use_by(kube::zone_label, cluster)});
  return groupings;
}

}  // namespace koord::sim
