#include "sim/cluster/cluster.hpp"

namespace koord::sim {

Cluster::Cluster(const Catalog& catalog)
    : catalog_(&catalog),
      nodes_(catalog.all_nodes()),
      node_count_(catalog.node_count()),
      node_of_(catalog.pod_count(), no_node),
      pods_on_(catalog.node_count()),
      revisions_(catalog.node_count()) {
  const std::size_t length = catalog.padded_node_count();
  for (ResourceId resource = 0; resource < catalog.resource_count(); ++resource) {
    usage_.push_back(
        {std::vector<__int128>(length), catalog.allocatable(resource).amount, std::vector<double>(length)});
  }
  for (PodId id = 0; id < catalog.pod_count(); ++id) {
    const kube::Pod& pod = catalog.pod(id);
    if (pod.finished || pod.node_name.empty()) continue;
    if (const NodeId node = catalog.find_node(pod.node_name); node != no_node) add(id, node);
  }
}

void Cluster::add(PodId pod, NodeId node) {
  add_to_node_info(pod, node);
  node_of_[pod] = node;
  ++revisions_[node];
  priority_floor_ = std::min(priority_floor_, catalog_->class_of(pod).priority);
}

void Cluster::remove(PodId pod) {
  const NodeId node = std::exchange(node_of_[pod], no_node);
  remove_from_node_info(pod, node);
  ++revisions_[node];
}

void Cluster::remove_empty_node(NodeId node) {
  if (!nodes_.test(node)) return;
  nodes_.reset(node);
  --node_count_;
}

void Cluster::add_to_node_info(PodId pod, NodeId node) {
  pods_on_[node].push_back(pod);
  count_usage(pod, node, +1);
}

void Cluster::remove_from_node_info(PodId pod, NodeId node) {
  std::vector<PodId>& pods = pods_on_[node];
  *std::find(pods.rbegin(), pods.rend(), pod) = pods.back();
  pods.pop_back();
  count_usage(pod, node, -1);
}

void Cluster::count_usage(PodId pod, NodeId node, int sign) {
  for (const auto [resource, value] : catalog_->class_of(pod).holds) {
    Usage& usage = usage_[resource];
    usage.used[node] += sign * value;
    const auto bounded = static_cast<std::int64_t>(std::min<__int128>(usage.used[node], INT64_MAX));
    usage.free[node] = catalog_->allocatable(resource).amount[node] - bounded;
    usage.real_used[node] = static_cast<double>(bounded);
  }
}

}  // namespace koord::sim
