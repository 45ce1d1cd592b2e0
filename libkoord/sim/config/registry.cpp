#include "sim/config/registry.hpp"

#include "kube/release/behaviour.hpp"

// ENTRY(x) stands for the function x_plugin(), which a file under sim/plugins or sim/koordinator defines.
// clang-format off
#define KOORD_PLUGINS(ENTRY) \
  ENTRY(scheduling_gates) \
  ENTRY(priority_sort) \
  ENTRY(node_unschedulable) \
  ENTRY(node_name) \
  ENTRY(taint_toleration) \
  ENTRY(node_affinity) \
  ENTRY(node_ports) \
  ENTRY(node_resources_fit) \
  ENTRY(volume_restrictions) \
  ENTRY(node_volume_limits) \
  ENTRY(ebs_limits) \
  ENTRY(gce_pd_limits) \
  ENTRY(azure_disk_limits) \
  ENTRY(cinder_limits) \
  ENTRY(volume_binding) \
  ENTRY(volume_zone) \
  ENTRY(pod_topology_spread) \
  ENTRY(inter_pod_affinity) \
  ENTRY(dynamic_resources) \
  ENTRY(default_preemption) \
  ENTRY(balanced_allocation) \
  ENTRY(image_locality) \
  ENTRY(default_binder) \
  ENTRY(node_declared_features) \
  ENTRY(node_numa_resource) \
  ENTRY(device_share) \
  ENTRY(load_aware_scheduling) \
  ENTRY(coscheduling) \
  ENTRY(reservation) \
  ENTRY(elastic_quota) \
  ENTRY(scheduling_hint) \
  ENTRY(default_pre_bind) \
  ENTRY(node_resources_fit_plus) \
  ENTRY(scarce_resource_avoidance)
// clang-format on

namespace koord::sim {

#define KOORD_DECLARE(name) PluginKind name##_plugin();
KOORD_PLUGINS(KOORD_DECLARE)

std::span<const PluginKind> built_in_plugins() {
#define KOORD_CALL(name) name##_plugin(),
  static const PluginKind kinds[] = {KOORD_PLUGINS(KOORD_CALL)};
  return kinds;
}

std::vector<PluginKind> built_in_plugins(const kube::Release& release) {
  using enum kube::Behaviour;
  constexpr std::pair<std::string_view, kube::Behaviour> conditions[] = {
      {"AzureDiskLimits", in_tree_limit_plugins}, {"CinderLimits", in_tree_limit_plugins},
      {"DynamicResources", device_claims},        {"EBSLimits", in_tree_limit_plugins},
      {"GCEPDLimits", in_tree_limit_plugins},     {"NodeDeclaredFeatures", declared_features}};
  std::vector<PluginKind> kinds(built_in_plugins().begin(), built_in_plugins().end());
  std::erase_if(kinds, [&](const PluginKind& kind) {
    return std::ranges::any_of(conditions,
                               [&](const auto& one) { return one.first == kind.name && !release.has(one.second); });
  });
  for (PluginKind& kind : kinds) {
    if (kind.name == "DynamicResources" && release.has(device_alternatives_scored)) kind.points.add(Point::score);
  }
  return kinds;
}

std::span<const DefaultPlugin> default_plugins() {
  static constexpr DefaultPlugin defaults[] = {
      {"SchedulingGates"},
      {"PrioritySort"},
      {"NodeUnschedulable"},
      {"NodeName"},
      {"TaintToleration", 3},
      {"NodeAffinity", 2},
      {"NodePorts"},
      {"NodeResourcesFit", 1},
      {"VolumeRestrictions"},
      {"EBSLimits"},
      {"GCEPDLimits"},
      {"NodeVolumeLimits"},
      {"AzureDiskLimits"},
      {"VolumeBinding"},
      {"VolumeZone"},
      {"PodTopologySpread", 2},
      {"InterPodAffinity", 2},
      {"DynamicResources", 2},
      {"DefaultPreemption"},
      {"NodeResourcesBalancedAllocation", 1},
      {"ImageLocality", 1},
      {"DefaultBinder"},
      {"NodeDeclaredFeatures"},
  };
  return defaults;
}

std::string_view without_wrapped_suffix(std::string_view name) {
  if (name.ends_with(wrapped_suffix)) name.remove_suffix(wrapped_suffix.size());
  return name;
}

}  // namespace koord::sim
