#pragma once

#include "kube/api/node_affinity.hpp"
#include "kube/api/pod_affinity.hpp"
#include "kube/api/resources.hpp"
#include "kube/api/taints.hpp"
#include "kube/api/volume.hpp"

namespace koord::kube {

struct Port {
  std::int32_t container_port = 0;
  std::int32_t host_port = 0;
  std::string protocol;
  std::string host_ip;

  bool operator==(const Port&) const = default;
};

struct Container {
  std::string name;
  std::string image;
  ResourceList requests;
  ResourceList limits;
  std::vector<Port> ports;
  bool restarts_always = false;  // makes an init container a sidecar

  bool operator==(const Container&) const = default;
};

/// An entry of spec.resourceClaims: it names a claim or a template.
struct ClaimReference {
  std::string name;
  std::string claim;
  std::string claim_template;

  bool operator==(const ClaimReference&) const = default;
};

/// All that scheduling reads from a pod's spec, except nodeName, so that replicas can share one.
struct PodSpec {
  std::vector<Container> containers;
  std::vector<Container> init_containers;
  ResourceList requests;  // of the pod as a whole
  ResourceList limits;
  ResourceList overhead;
  Labels node_selector;
  NodeAffinity node_affinity;
  PodAffinity pod_affinity;
  PodAffinity pod_anti_affinity;
  std::vector<SpreadConstraint> spread;
  Tolerations tolerations;
  std::vector<Volume> volumes;
  std::vector<ClaimReference> resource_claims;
  std::vector<std::string> scheduling_gates;
  /// Those of its volumes of the type image.
  std::vector<std::string> volume_images;
  std::string scheduler_name;
  std::string priority_class;
  std::string runtime_class;
  std::string os;  // empty, or its name
  std::optional<std::int32_t> priority;
  std::optional<bool> may_preempt;
  bool host_network = false;
  bool has_deadline = false;
  bool has_user_namespace = false;  // hostUsers: false
  /// A container has a restart rule with the action RestartAllContainers.
  bool restarts_all_containers = false;
  /// It names a workloadRef or a schedulingGroup.
  bool has_scheduling_group = false;
  bool has_empty_dir = false;
  /// The names of the volumes whose data is on the node's disk: each hostPath, and each emptyDir that is not in memory.
  std::vector<std::string> local_volumes;

  static PodSpec decode(const doc::Field& spec, Notes& notes);
  /// Only the containers without their ports, the pod's own resources, the overhead and the RuntimeClass.
  static PodSpec decode_for_node(const doc::Field& spec, Notes& notes);
  /// Whether nodeSelector and the required node affinity allow the node.
  bool selects_node(const std::string& node_name, const Labels& labels) const;
  bool operator==(const PodSpec&) const = default;
  std::uint64_t hash() const;
};

/// Calls `visit` on the init containers, then on the others.
template <typename Spec, typename Visit>
void for_each_container(Spec& spec, Visit visit) {
  for (auto& container : spec.init_containers) visit(container);
  for (auto& container : spec.containers) visit(container);
}

/// Calls `visit` on each term of the pod affinity and of the pod anti-affinity.
template <typename Spec, typename Visit>
void for_each_affinity_term(Spec& spec, Visit visit) {
  for (auto* side : {&spec.pod_affinity, &spec.pod_anti_affinity}) {
    for (auto& term : side->required) visit(term);
    for (auto& term : side->preferred) visit(term);
  }
}

}  // namespace koord::kube
