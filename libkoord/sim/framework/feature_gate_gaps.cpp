// The feature gates that plugins read are those of pkg/scheduler/framework/plugins/feature/feature.go.
#include "sim/framework/feature_gate_gaps.hpp"

#include <fmt/core.h>

namespace koord::sim {
namespace {

/// What any pod of the input has, and so may bear on the placing of every other.
struct PodFeaturesInUse {
  explicit PodFeaturesInUse(const Catalog& catalog) {
    for (const kube::Pod& pod : catalog.inventory().pods) {
      if (pod.finished) continue;
      if (pod.extras().resized_spec) resizing = true;
      if (!pod.extras().nominated_node.empty()) nomination = true;
      if (!pod.spec->requests.empty() || !pod.spec->limits.empty()) pod_level_resources = true;
    }
  }

  bool resizing = false, nomination = false, pod_level_resources = false;
};

bool has_resource_claims(const PodClass& pod, const Cluster&) { return !pod.spec->resource_claims.empty(); }

bool may_get_extended_resource_from_claim(const PodClass& pod, const Cluster& cluster) {
  const auto is_scalar = [](const Amount& amount) { return amount.resource >= resource::first_scalar; };
  return !cluster.catalog().inventory().device_classes.empty() && std::ranges::any_of(pod.wants, is_scalar);
}

bool has_volume_claims(const PodClass& pod, const Cluster&) {
  return std::ranges::any_of(pod.spec->volumes, [](const kube::Volume& volume) { return !volume.disk; });
}

bool spreads_by_label_keys(const PodClass& pod, const Cluster&) {
  return std::ranges::any_of(pod.spec->spread, [](const auto& spread) { return !spread.match_label_keys.empty(); });
}

bool any_pod_is_resizing(const PodClass&, const Cluster& cluster) {
  return cluster.catalog().derived<PodFeaturesInUse>().resizing;
}

bool any_pod_has_pod_level_resources(const PodClass&, const Cluster& cluster) {
  return cluster.catalog().derived<PodFeaturesInUse>().pod_level_resources;
}

bool may_meet_a_nomination(const PodClass& pod, const Cluster& cluster) {
  return pod.priority > cluster.priority_floor() || cluster.catalog().derived<PodFeaturesInUse>().nomination;
}

struct UnmodelledFeatureGate {
  std::string_view name;
  bool (*bears_on)(const PodClass& pod, const Cluster& cluster);
};

/// Only the default value of these is modelled. DynamicResourceAllocation is modelled both ways, and the rest change
/// only the scheduler's timing, or belong to other components.
constexpr UnmodelledFeatureGate unmodelled_feature_gates[] = {
    {"DRAAdminAccess", has_resource_claims},
    {"DRAConsumableCapacity", has_resource_claims},
    {"DRADeviceBindingConditions", has_resource_claims},
    {"DRADeviceTaints", has_resource_claims},
    {"DRAExtendedResource", may_get_extended_resource_from_claim},
    {"DRAPartitionableDevices", has_resource_claims},
    {"DRAPrioritizedList", has_resource_claims},
    {"DRASchedulerFilterTimeout", has_resource_claims},
    {"InPlacePodVerticalScaling", any_pod_is_resizing},
    {"MatchLabelKeysInPodTopologySpread", spreads_by_label_keys},
    {"MatchLabelKeysInPodTopologySpreadSelectorMerge", spreads_by_label_keys},
    {"NominatedNodeNameForExpectation", may_meet_a_nomination},
    {"PodLevelResources", any_pod_has_pod_level_resources},
    {"StorageCapacityScoring", has_volume_claims},
    {"VolumeAttributesClass", has_volume_claims},
};

}  // namespace

void report_feature_gate_gaps(const FeatureGates& feature_gates, PodId pod, World& world) {
  for (const auto& [name, bears_on] : unmodelled_feature_gates) {
    if (std::ranges::count(feature_gates.changed(), name) == 0) continue;
    if (!bears_on(world.catalog().class_of(pod), world.cluster())) continue;
    world.notes().gap("feature-gate", world.catalog().pod(pod).meta.place("Pod"),
                      fmt::format("the feature gate {}={} could change where it goes, and is not modelled", name,
                                  feature_gates.is_enabled(name)));
  }
}

}  // namespace koord::sim
