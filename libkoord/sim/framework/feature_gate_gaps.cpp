// The feature gates that plugins read are those of pkg/scheduler/framework/plugins/feature/feature.go.
#include "sim/framework/feature_gate_gaps.hpp"

#include <fmt/core.h>

#include "kube/release/behaviour.hpp"

namespace koord::sim {
namespace {

bool names_topology_label(const kube::LabelSelector& selector) {
  return std::ranges::any_of(selector.requirements, [](const kube::Requirement& requirement) {
    return requirement.key == kube::zone_label || requirement.key == kube::region_label;
  });
}

bool selects_pods_by_topology(const kube::PodSpec& spec) {
  bool selects = std::ranges::any_of(spec.spread, names_topology_label, &kube::SpreadConstraint::selector);
  kube::for_each_affinity_term(
      spec, [&](const kube::AffinityTerm& term) { selects = selects || names_topology_label(term.selector); });
  return selects;
}

/// What any pod of the input has, and so may bear on the placing of every other.
struct PodFeaturesInUse {
  explicit PodFeaturesInUse(const Catalog& catalog) {
    for (const kube::Pod& pod : catalog.inventory().pods) {
      if (pod.finished) continue;
      if (pod.extras().resized_spec) resizing = true;
      if (!pod.extras().nominated_node.empty()) nomination = true;
      if (std::ranges::any_of(pod.spec->init_containers, &kube::Container::restarts_always)) sidecar = true;
    }
  }

  bool resizing = false, nomination = false, sidecar = false;
};

bool has_resource_claims(const PodClass& pod, const Cluster&) { return !pod.spec->resource_claims.empty(); }

bool has_volume_claims(const PodClass& pod, const Cluster&) {
  return std::ranges::any_of(pod.spec->volumes, [](const kube::Volume& volume) { return !volume.disk; });
}

bool spreads_by_label_keys(const PodClass& pod, const Cluster&) {
  return std::ranges::any_of(pod.spec->spread, [](const auto& spread) { return !spread.match_label_keys.empty(); });
}

bool any_pod_is_resizing(const PodClass&, const Cluster& cluster) {
  return cluster.catalog().derived<PodFeaturesInUse>().resizing;
}

bool may_meet_a_nomination(const PodClass& pod, const Cluster& cluster) {
  return pod.priority > cluster.priority_floor() || cluster.catalog().derived<PodFeaturesInUse>().nomination;
}

bool any_pod_has_a_sidecar(const PodClass&, const Cluster& cluster) {
  return cluster.catalog().derived<PodFeaturesInUse>().sidecar;
}

bool sets_node_inclusion_policy(const PodClass& pod, const Cluster&) {
  return std::ranges::any_of(pod.spec->spread,
                             [](const auto& spread) { return spread.honours_taints || !spread.honours_node_affinity; });
}

struct UnmodelledFeatureGate {
  std::string_view name;
  bool (*bears_on)(const PodClass& pod, const Cluster& cluster);
  /// With this behaviour, both values are modelled.
  std::optional<kube::Behaviour> unless;
};

/// Only the default value of these is modelled. Those in the table of behaviours are modelled both ways, and the rest
/// change only the scheduler's timing, show in fields that are gaps themselves, or belong to other components.
constexpr UnmodelledFeatureGate unmodelled_feature_gates[] = {
    {"DRAResourceClaimDeviceStatus", has_resource_claims},
    {"DynamicResourceAllocation", has_resource_claims, kube::Behaviour::structured_devices},
    {"InPlacePodVerticalScaling", any_pod_is_resizing, kube::Behaviour::resize_conditions},
    {"MatchLabelKeysInPodTopologySpread", spreads_by_label_keys},
    {"MatchLabelKeysInPodTopologySpreadSelectorMerge", spreads_by_label_keys},
    {"NodeInclusionPolicyInPodTopologySpread", sets_node_inclusion_policy},
    {"NominatedNodeNameForExpectation", may_meet_a_nomination},
    {"SidecarContainers", any_pod_has_a_sidecar},
    {"VolumeAttributesClass", has_volume_claims},
    {"VolumeCapacityPriority", has_volume_claims},
};

void report_changed_feature_gates(PodId pod, World& world) {
  const kube::Release& release = world.catalog().release();
  const kube::FeatureGates& gates = release.feature_gates();
  const auto report = [&](std::string_view name) {
    world.notes().gap("feature-gate", world.catalog().pod(pod).meta.place("Pod"),
                      fmt::format("the feature gate {}={} could change where it goes, and is not modelled", name,
                                  gates.is_enabled(name)));
  };
  for (const std::string& name : gates.unknown()) report(name);
  if (gates.changed().empty()) return;
  for (const auto& [name, bears_on, unless] : unmodelled_feature_gates) {
    if (std::ranges::count(gates.changed(), name) == 0 || (unless && release.has(*unless))) continue;
    if (bears_on(world.catalog().class_of(pod), world.cluster())) report(name);
  }
}

}  // namespace

void report_feature_gate_gaps(PodId id, World& world) {
  const kube::Pod& pod = world.catalog().pod(id);
  if (pod.spec->has_scheduling_group) {
    world.notes().gap("workload-scheduling", pod.meta.place("Pod", "spec"),
                      "scheduling a group of pods together, by workloadRef or schedulingGroup, is not modelled");
  }
  if (std::ranges::any_of(pod.spec->tolerations, &kube::Toleration::compares)) {
    world.notes().gap("toleration-comparison", pod.meta.place("Pod", "spec.tolerations"),
                      "the operators Gt and Lt are not modelled");
  }
  report_changed_feature_gates(id, world);
}

void report_topology_label_gap(World& world) {
  if (!world.catalog().release().has(kube::Behaviour::topology_labels_on_pods)) return;
  for (const PodClass& pod_class : world.catalog().classes()) {
    if (!selects_pods_by_topology(*pod_class.spec)) continue;
    world.notes().gap(
        "topology-labels", pod_class.meta->place("Pod", "spec"),
        "it selects pods by the zone or region label that a pod gets from its node, which is not modelled");
  }
}

}  // namespace koord::sim
