#include "sim/cluster/cluster.hpp"

namespace koord::sim {

Cluster::Cluster(const Catalog& catalog)
    : catalog_(&catalog),
      nodes_(catalog.all_nodes()),
      node_count_(catalog.node_count()),
      cordoned_(catalog.no_nodes()),
      unreachable_(catalog.no_nodes()),
      existing_pods_(catalog.pod_count()),
      node_of_(catalog.pod_count(), no_node),
      pods_on_(catalog.node_count()),
      revisions_(catalog.node_count()) {
  const std::size_t length = catalog.padded_node_count();
  for (ResourceId resource = 0; resource < catalog.resource_count(); ++resource) {
    usage_.push_back(
        {std::vector<__int128>(length), catalog.allocatable(resource).amount, std::vector<double>(length)});
  }
  for (NodeId node = 0; node < catalog.node_count(); ++node) {
    if (catalog.node(node).planned) remove_empty_node(node);
  }
  for (PodId id = 0; id < catalog.pod_count(); ++id) {
    const kube::Pod& pod = catalog.pod(id);
    if (pod.planned) continue;
    existing_pods_.set(id);
    if (pod.finished || pod.node_name.empty()) continue;
    if (const NodeId node = catalog.find_node(pod.node_name); node != no_node) add(id, node);
  }
  // No reader has seen any of this, and copies need not carry it.
  changed_nodes_.add_all();
}

void Cluster::add(PodId pod, NodeId node) {
  add_to_node_info(pod, node);
  node_of_[pod] = node;
  note_change(node);
  priority_floor_ = std::min(priority_floor_, catalog_->class_of(pod).priority);
}

void Cluster::remove(PodId pod) {
  const NodeId node = std::exchange(node_of_[pod], no_node);
  remove_from_node_info(pod, node);
  note_change(node);
}

void Cluster::note_change(NodeId node) {
  ++revisions_[node];
  changed_nodes_.add(node);
}

void Cluster::remove_empty_node(NodeId node) {
  if (!nodes_.test(node)) return;
  nodes_.reset(node);
  cordoned_.reset(node);
  unreachable_.reset(node);
  --node_count_;
  ++node_changes_;
}

void Cluster::add_node(NodeId node) {
  nodes_.set(node);
  ++node_count_;
  ++node_changes_;
}

void Cluster::cordon(NodeId node) {
  cordoned_.set(node);
  ++node_changes_;
}

void Cluster::make_unreachable(NodeId node) {
  unreachable_.set(node);
  ++node_changes_;
}

NodeSet Cluster::newly_forbidding(const kube::Tolerations& tolerations) const {
  NodeSet nodes = catalog_->no_nodes();
  if (node_changes_ == 0) return nodes;
  if (!kube::tolerates(tolerations, kube::cordon_taint())) nodes |= cordoned_;
  if (kube::forbidding_taint(kube::lost_node_taints(), tolerations) != nullptr) nodes |= unreachable_;
  return nodes;
}

bool Cluster::added_taints_forbid(NodeId node, const kube::Tolerations& tolerations) const {
  return (cordoned_.test(node) && !kube::tolerates(tolerations, kube::cordon_taint())) ||
         (unreachable_.test(node) && kube::forbidding_taint(kube::lost_node_taints(), tolerations) != nullptr);
}

void Cluster::set_exists(PodId pod, bool exists) {
  if (exists) {
    existing_pods_.set(pod);
  } else {
    existing_pods_.reset(pod);
  }
}

PodId Cluster::find_pod(std::string_view ns, std::string_view name) const {
  const PodId first = catalog_->find_pod(ns, name);
  if (first == no_pod || exists(first)) return first;
  const PodId successor = catalog_->successor_of(first);
  return exists(successor) ? successor : no_pod;
}

bool Cluster::usage_agrees_with_pods() const {
  std::size_t on_nodes = 0;
  for (NodeId node = 0; node < catalog_->node_count(); ++node) {
    std::vector<__int128> sums(usage_.size());
    for (const PodId pod : pods_on_[node]) {
      if (node_of_[pod] != node || !exists(pod) || !nodes_.test(node)) return false;
      for (const auto [resource, value] : catalog_->class_of(pod).holds) sums[resource] += value;
      ++on_nodes;
    }
    for (ResourceId resource = 0; resource < usage_.size(); ++resource) {
      if (usage_[resource].used[node] != sums[resource] + aside(resource, node)) return false;
    }
  }
  return on_nodes + std::ranges::count(node_of_, no_node) == node_of_.size();
}

void Cluster::add_to_node_info(PodId pod, NodeId node) {
  pods_on_[node].push_back(pod);
  count_usage(catalog_->class_of(pod).holds, node, +1);
}

void Cluster::remove_from_node_info(PodId pod, NodeId node) {
  std::vector<PodId>& pods = pods_on_[node];
  *std::find(pods.rbegin(), pods.rend(), pod) = pods.back();
  pods.pop_back();
  count_usage(catalog_->class_of(pod).holds, node, -1);
}

void Cluster::set_aside(NodeId node, Amounts amounts, int sign) {
  if (amounts.empty()) return;
  if (aside_.empty()) aside_.assign(usage_.size(), std::vector<__int128>(catalog_->node_count()));
  for (const auto [resource, value] : amounts) aside_[resource][node] += sign * value;
  count_usage(amounts, node, sign);
  note_change(node);
}

void Cluster::count_usage(Amounts amounts, NodeId node, int sign) {
  for (const auto [resource, value] : amounts) {
    Usage& usage = usage_[resource];
    usage.used[node] += sign * value;
    const auto bounded = static_cast<std::int64_t>(std::min<__int128>(usage.used[node], INT64_MAX));
    usage.free[node] = catalog_->allocatable(resource).amount[node] - bounded;
    usage.real_used[node] = static_cast<double>(bounded);
  }
}

}  // namespace koord::sim
