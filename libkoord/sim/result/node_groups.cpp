#include "sim/result/node_groups.hpp"

#include <map>

#include "kube/pools/pool_labels.hpp"

namespace koord::sim {
namespace {

/// Kubernetes has no label for a pool. After the providers' come names that people choose, and last, what most often
/// tells pools apart.
std::vector<std::string_view> labels_of_pools() {
  std::vector<std::string_view> labels(std::begin(kube::pool_labels), std::end(kube::pool_labels));
  labels.insert(labels.end(), {"pool", "nodepool", "node-pool", "node.kubernetes.io/instance-type"});
  return labels;
}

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
  if (cluster.nodes.empty()) return false;
  const std::string_view first = cluster.nodes.front()->meta.labels[label];
  return std::ranges::any_of(cluster.nodes, [&](const kube::Node* node) { return node->meta.labels[label] != first; });
}

}  // namespace

std::vector<NodeGrouping> node_groupings(const ClusterResult& cluster) {
  std::vector<NodeGrouping> groupings;
  const std::vector<std::string_view> labels = labels_of_pools();
  const auto pool = std::ranges::find_if(labels, [&](std::string_view label) { return divides(label, cluster); });
  if (pool != labels.end()) groupings.push_back({"pool", *pool, use_by(*pool, cluster)});
  if (divides(kube::zone_label, cluster))
    groupings.push_back({"zone", kube::zone_label, use_by(kube::zone_label, cluster)});
  return groupings;
}

}  // namespace koord::sim
