#include "sim/engine/kubelet/admission.hpp"

#include <fmt/core.h>

#include "sim/plugins/host_ports.hpp"

namespace koord::sim {
namespace {

std::string rejected(std::string_view reason, std::string_view message) {
  return fmt::format("{}: Pod was rejected: {}", reason, message);
}

std::string failed_predicate(std::string_view name, std::string_view reason) {
  return rejected(name, fmt::format("Predicate {} failed: {}", name, reason));
}

std::optional<std::string> resource_refusal(const PodClass& pod, NodeId node, const Cluster& cluster) {
  for (const auto [id, requested] : pod.wants) {
    const Allocatable& resource = cluster.catalog().allocatable(id);
    // The kubelet knows nothing of Reservations.
    const auto free = static_cast<std::int64_t>(cluster.usage(id).free[node] + cluster.aside(id, node));
    // An extended resource that the node does not list may be one of the whole cluster.
    const bool is_unlisted = id >= resource::first_scalar && !resource.name.starts_with("hugepages-") &&
                             cluster.catalog().node(node).allocatable.find(resource.name) == nullptr;
    if (requested <= free || is_unlisted) continue;
    return rejected("OutOf" + resource.name,
                    fmt::format("Node didn't have enough resource: {}, requested: {}, used: {}, capacity: {}",
                                resource.name, requested, resource.amount[node] - free, resource.amount[node]));
  }
  return std::nullopt;
}

bool has_port_conflict(const kube::PodSpec& spec, NodeId node, const Cluster& cluster) {
  bool conflicts = false;
  const kube::Release& release = cluster.catalog().release();
  for_each_host_port(spec, release, [&](const kube::Port& wanted) {
    for (const PodId other : cluster.pods_on(node)) {
      for_each_host_port(*cluster.catalog().class_of(other).spec, release,
                         [&](const kube::Port& taken) { conflicts = conflicts || clash(taken, wanted); });
    }
  });
  return conflicts;
}

}  // namespace

std::optional<std::string> os_refusal(const PodClass& pod, const kube::Node& node) {
  constexpr std::string_view os_label = "kubernetes.io/os";
  const std::string* pod_label = pod.meta->labels.find(os_label);
  if (pod.spec->os.empty() && pod_label == nullptr) return std::nullopt;
  // Every kubelet sets the label, so a node without it was written by hand, and tells nothing.
  const std::string* os = node.meta.labels.find(os_label);
  if (os == nullptr) return std::nullopt;
  if (pod_label != nullptr && *pod_label != *os) {
    return rejected("PodOSSelectorNodeLabelDoesNotMatch",
                    "Failed to admit pod as the `kubernetes.io/os` label doesn't match node label");
  }
  if (pod.spec->os.empty() || pod.spec->os == *os) return std::nullopt;
  return rejected("PodOSNotSupported", "Failed to admit pod as the OS field doesn't match node OS");
}

std::optional<std::string> kubelet_refusal(PodId pod, NodeId node, const Cluster& cluster) {
  const PodClass& pod_class = cluster.catalog().class_of(pod);
  const kube::PodSpec& spec = *pod_class.spec;
  const kube::Node& object = cluster.catalog().node(node);
  if (auto refusal = os_refusal(pod_class, object)) return refusal;
  if (auto refusal = resource_refusal(pod_class, node, cluster)) return refusal;
  if (!spec.selects_node(object.meta.name, object.meta.labels)) {
    return failed_predicate("NodeAffinity", "node(s) didn't match Pod's node affinity/selector");
  }
  if (has_port_conflict(spec, node, cluster)) {
    return failed_predicate("NodePorts", "node(s) didn't have free ports for the requested pod ports");
  }
  const auto evicts = [&](const kube::Taint& taint) {
    return taint.effect == kube::Effect::no_execute && !kube::tolerates(spec.tolerations, taint);
  };
  if (std::ranges::any_of(object.taints, evicts)) {
    return failed_predicate("TaintToleration", "node(s) had taints that the pod didn't tolerate");
  }
  return std::nullopt;
}

}  // namespace koord::sim
