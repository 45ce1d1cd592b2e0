// All that differs between the releases of Kubernetes. docs/dev/add-release.md says how to add one.
#include <algorithm>
#include <climits>

#include "kube/release/behaviour.hpp"

namespace koord::kube {
namespace {

constexpr std::string_view only_scheduler_confirmed =
    "is confirmed only by its scheduler, on an API server of 1.34; what its API server and controllers add follows "
    "their source";

constexpr KnownRelease release_table[] = {
    {{30, 3}},
    {{31, 4}},
    {{32, 3}},
    {{33, 4}},
    {{34, 3}},
    {{35, 6}, only_scheduler_confirmed},
    {{36, 3}, only_scheduler_confirmed},
    {{37, 0}, "follows its source and release notes: no real scheduler has confirmed it"},
};

constexpr VersionRange since(int minor, int patch = 0) { return {{minor, patch}, {INT_MAX}}; }
constexpr VersionRange before(int minor, int patch = 0) { return {{}, {minor, patch}}; }
/// For a fix that was carried back to an older release.
constexpr VersionRange patches_from(int minor, int patch) { return {{minor, patch}, {minor + 1}}; }
/// The feature gate alone decides.
constexpr VersionRange always = since(0);

std::vector<BehaviourRow> list_behaviours() {
  using enum Behaviour;
  // clang-format off
  return {
      {pod_level_resources, "pod-level-resources", {always}, "PodLevelResources", "NodeResourcesFit",
       "pkg/api/pod/util.go",
       "A pod's own spec.resources counts in place of its containers' requests."},
      {pod_level_defaults_after_admission, "pod-level-defaults-after-admission",
       {since(37)}, "PodLevelResources", "NodeResourcesFit",
       "pkg/api/pod/util.go",
       "Missing pod-level requests are filled in after admission, so they include a LimitRange's defaults."},
      {affinity_label_keys, "affinity-label-keys", {always}, "MatchLabelKeysInPodAffinity", "InterPodAffinity",
       "pkg/api/pod/util.go",
       "A pod affinity term heeds matchLabelKeys and mismatchLabelKeys."},
      {topology_labels_on_pods, "topology-labels-on-pods", {always}, "PodTopologyLabelsAdmission", "",
       "plugin/pkg/admission/podtopologylabels/admission.go",
       "A pod gets the zone and region labels of its node."},
      {image_volumes, "image-volumes", {always}, "ImageVolume", "ImageLocality",
       "pkg/api/pod/util.go",
       "A pod may have volumes of the type image."},
      {restart_all_containers, "restart-all-containers",
       {always}, "RestartAllContainersOnContainerExits", "NodeDeclaredFeatures",
       "pkg/api/pod/util.go",
       "A restart rule may have the action RestartAllContainers."},
      {toleration_comparisons, "toleration-comparisons",
       {always}, "TaintTolerationComparisonOperators", "TaintToleration",
       "pkg/apis/core/validation/validation.go",
       "A toleration may have the operator Gt or Lt."},
      {pod_security_container_engine, "pod-security-container-engine", {since(31)}, "", "",
       "staging/src/k8s.io/pod-security-admission/policy/check_seLinuxOptions.go",
       "Pod Security allows the SELinux type container_engine_t."},
      {pod_security_tcp_buffers, "pod-security-tcp-buffers", {since(32)}, "", "",
       "staging/src/k8s.io/pod-security-admission/policy/check_sysctls.go",
       "Pod Security allows the sysctls net.ipv4.tcp_rmem and net.ipv4.tcp_wmem."},
      {pod_security_probe_hosts, "pod-security-probe-hosts", {since(34)}, "", "",
       "staging/src/k8s.io/pod-security-admission/policy/check_hostProbesAndhostLifecycle.go",
       "Pod Security refuses a host in a probe or a lifecycle handler."},
      {pod_security_user_namespaces, "pod-security-user-namespaces", {since(35)}, "", "",
       "staging/src/k8s.io/pod-security-admission/policy/check_runAsNonRoot.go",
       "Pod Security lets a pod with hostUsers: false run as root, and at the baseline level unmask /proc."},
      {pod_security_tcp_tuning, "pod-security-tcp-tuning", {since(37)}, "", "",
       "staging/src/k8s.io/pod-security-admission/policy/check_sysctls.go",
       "Pod Security allows the sysctls net.ipv4.tcp_slow_start_after_idle and net.ipv4.tcp_notsent_lowat."},
      {stateful_set_max_unavailable, "stateful-set-max-unavailable", {always}, "MaxUnavailableStatefulSet", "",
       "pkg/controller/statefulset/stateful_set_control.go",
       "A StatefulSet's rolling update heeds maxUnavailable."},
      {resized_containers, "resized-containers", {always}, "InPlacePodVerticalScaling", "NodeResourcesFit",
       "staging/src/k8s.io/component-helpers/resource/helpers.go",
       "A container that is being resized holds the largest of its requests in the spec and in the status."},
      {resize_conditions, "resize-conditions", {since(33)}, "", "NodeResourcesFit",
       "staging/src/k8s.io/component-helpers/resource/helpers.go",
       "The condition PodResizePending says whether a resize is infeasible."},
      {resized_pod_level_resources, "resized-pod-level-resources",
       {always}, "InPlacePodLevelResourcesVerticalScaling", "NodeResourcesFit",
       "staging/src/k8s.io/component-helpers/resource/helpers.go",
       "A pod with pod-level requests holds the largest of those in its spec and in its status."},
      {resize_summed_by_pod, "resize-summed-by-pod", {since(37)}, "", "NodeResourcesFit",
       "staging/src/k8s.io/component-helpers/resource/helpers.go",
       "During a resize, the wanted, granted and applied requests are each summed over the pod, and the largest sum "
       "counts."},
      {sidecars_in_scored_usage, "sidecars-in-scored-usage", {since(32)}, "", "NodeResourcesFit",
       "pkg/scheduler/framework/types.go",
       "The sidecars of the pods on a node count towards its score."},
      {sidecar_host_ports, "sidecar-host-ports", {since(33, 6)}, "", "NodePorts",
       "pkg/scheduler/framework/plugins/nodeports/node_ports.go",
       "Sidecars hold their host ports, and need them to be free."},
      {balance_skips_pods_without_requests, "balance-skips-pods-without-requests",
       {since(33)}, "", "NodeResourcesBalancedAllocation",
       "pkg/scheduler/framework/plugins/noderesources/balanced_allocation.go",
       "A pod that requests none of the balanced resources gets no balance score."},
      {balance_scores_the_change, "balance-scores-the-change", {since(36)}, "", "NodeResourcesBalancedAllocation",
       "pkg/scheduler/framework/plugins/noderesources/balanced_allocation.go",
       "The balance score rates what the pod changes on a node, and not the node's balance with it."},
      {namespace_selector_too_wide, "namespace-selector-too-wide", {{{34}, {37}}}, "", "InterPodAffinity",
       "pkg/scheduler/framework/plugins/interpodaffinity/plugin.go",
       "A namespaceSelector that a namespace without labels would match selects every namespace, for the pod being "
       "placed."},
      {image_volumes_scored, "image-volumes-scored", {since(36)}, "", "ImageLocality",
       "pkg/scheduler/framework/plugins/imagelocality/image_locality.go",
       "The images of a pod's image volumes draw it to the nodes that hold them."},
      {image_volumes_raise_ceiling, "image-volumes-raise-ceiling", {since(37)}, "", "ImageLocality",
       "pkg/scheduler/framework/plugins/imagelocality/image_locality.go",
       "Each image volume counts as one more container in the size that gets the full image score."},
      {declared_features, "declared-features", {always}, "NodeDeclaredFeatures", "NodeDeclaredFeatures",
       "pkg/scheduler/framework/plugins/nodedeclaredfeatures/nodedeclaredfeatures.go",
       "A pod fits only the nodes that declare the features which it needs."},
      {victims_sorted, "victims-sorted", {patches_from(30, 7), since(31, 3)}, "", "DefaultPreemption",
       "pkg/scheduler/framework/plugins/defaultpreemption/default_preemption.go",
       "Nodes are compared by their most important victim, even if a lesser one breaks a budget."},
      {failure_clears_nomination, "failure-clears-nomination", {since(35)}, "", "",
       "pkg/scheduler/schedule_one.go",
       "A pod that fails loses its nominated node, even in a profile without PostFilter plugins."},
      {batching, "batching", {always}, "OpportunisticBatching", "",
       "pkg/scheduler/framework/runtime/batch.go",
       "Without default spread constraints, a pod may take a node from the ranking of the like pod before it."},
      {idle_scheduler_ends_backoff, "idle-scheduler-ends-backoff", {since(33)}, "SchedulerPopFromBackoffQ", "",
       "pkg/scheduler/backend/queue/active_queue.go",
       "A scheduler with no other pod to try takes one whose backoff is still running. Only a replay shows it."},
      {in_tree_limit_plugins, "in-tree-limit-plugins", {before(31)}, "", "",
       "pkg/scheduler/framework/plugins/nodevolumelimits/non_csi.go",
       "EBSLimits, GCEPDLimits and AzureDiskLimits run by default, and limit in-tree disks that have not migrated to"
       " CSI."},
      {attach_limit_in_allocatable, "attach-limit-in-allocatable", {before(32)}, "", "NodeVolumeLimits",
       "pkg/scheduler/framework/plugins/nodevolumelimits/csi.go",
       "A node's allocatable attachable-volumes-csi-DRIVER is an attach limit, where its CSINode gives none."},
      {attachments_count, "attachments-count", {patches_from(30, 14), since(31, 8)}, "", "NodeVolumeLimits",
       "pkg/scheduler/framework/plugins/nodevolumelimits/csi.go",
       "A VolumeAttachment counts against the attach limit, even if no pod on the node uses it."},
      {local_volume_narrows_nodes, "local-volume-narrows-nodes", {before(30, 5)}, "", "VolumeBinding",
       "pkg/scheduler/framework/plugins/volumebinding/volume_binding.go",
       "Only the nodes that a bound local volume names by their hostname are considered."},
      {storage_capacity_scoring, "storage-capacity-scoring", {always}, "StorageCapacityScoring", "VolumeBinding",
       "pkg/scheduler/framework/plugins/volumebinding/volume_binding.go",
       "Nodes are scored by how much of their storage the pod's unbound claims would take."},
      {csi_driver_required, "csi-driver-required", {since(36)}, "VolumeLimitScaling", "NodeVolumeLimits",
       "pkg/scheduler/framework/plugins/nodevolumelimits/csi.go",
       "A node must have the driver of a volume, if that CSIDriver sets preventPodSchedulingIfMissing."},
      {device_claims, "device-claims", {always}, "DynamicResourceAllocation", "DynamicResources",
       "pkg/api/pod/util.go",
       "A pod needs the devices of its resourceClaims."},
      {structured_devices, "structured-devices", {since(32)}, "", "DynamicResources",
       "staging/src/k8s.io/dynamic-resource-allocation/structured/allocator.go",
       "The scheduler allocates all devices itself, from ResourceSlices."},
      {device_admin_access, "device-admin-access", {always}, "DRAAdminAccess", "DynamicResources",
       "staging/src/k8s.io/dynamic-resource-allocation/structured/allocator.go",
       "A request may ask for admin access, which does not take the device."},
      {device_alternatives, "device-alternatives", {always}, "DRAPrioritizedList", "DynamicResources",
       "staging/src/k8s.io/dynamic-resource-allocation/structured/allocator.go",
       "A request may list alternatives under firstAvailable."},
      {device_alternatives_scored, "device-alternatives-scored", {since(35)}, "", "DynamicResources",
       "pkg/scheduler/framework/plugins/dynamicresources/dynamicresources.go",
       "A node scores higher where a request gets an earlier one of its alternatives."},
      {all_devices_alternative_faults, "all-devices-alternative-faults", {before(36)}, "", "DynamicResources",
       "staging/src/k8s.io/dynamic-resource-allocation/structured/allocator.go",
       "A later alternative with allocationMode All is mistaken for the first alternative."},
      {all_devices_needs_one, "all-devices-needs-one", {since(33)}, "", "DynamicResources",
       "staging/src/k8s.io/dynamic-resource-allocation/structured/allocator.go",
       "A request for all devices fails on a node that has none."},
      {all_devices_not_given_back, "all-devices-not-given-back", {before(34)}, "", "DynamicResources",
       "staging/src/k8s.io/dynamic-resource-allocation/structured/allocator.go",
       "When the search of a node backtracks, what a request for all devices took stays taken."},
      {device_filter_timeout, "device-filter-timeout", {always}, "DRASchedulerFilterTimeout", "DynamicResources",
       "pkg/scheduler/framework/plugins/dynamicresources/dynamicresources.go",
       "DynamicResources takes the arg filterTimeout."},
      {unusable_pools_skipped, "unusable-pools-skipped", {since(35)}, "", "DynamicResources",
       "staging/src/k8s.io/dynamic-resource-allocation/structured/internal/incubating/pools_incubating.go",
       "A pool of devices that is incomplete or invalid is passed over, and the node's other pools are still used."},
      {device_taints, "device-taints", {always}, "DRADeviceTaints", "DynamicResources",
       "staging/src/k8s.io/dynamic-resource-allocation/structured/allocator.go",
       "A device's taints keep out the requests that do not tolerate them."},
      {device_taint_rules, "device-taint-rules", {since(35)}, "DRADeviceTaintRules", "DynamicResources",
       "staging/src/k8s.io/dynamic-resource-allocation/resourceslice/tracker/tracker.go",
       "A DeviceTaintRule taints the devices that it selects."},
      {device_taint_rules, "device-taint-rules", {before(35)}, "DRADeviceTaints", "DynamicResources",
       "staging/src/k8s.io/dynamic-resource-allocation/resourceslice/tracker/tracker.go",
       "A DeviceTaintRule taints the devices that it selects."},
      {device_counters, "device-counters", {always}, "DRAPartitionableDevices", "DynamicResources",
       "staging/src/k8s.io/dynamic-resource-allocation/structured/allocator.go",
       "Devices may draw on shared counters, and each may have its own nodes."},
      {device_capacity, "device-capacity", {always}, "DRAConsumableCapacity", "DynamicResources",
       "staging/src/k8s.io/dynamic-resource-allocation/structured/internal/incubating/consumable_capacity.go",
       "Several claims may share a device, each taking some of its capacity."},
      {device_shared_within_request, "device-shared-within-request", {before(36)}, "DRAConsumableCapacity",
       "DynamicResources",
       "staging/src/k8s.io/dynamic-resource-allocation/structured/internal/experimental/allocator_experimental.go",
       "A request for several devices may get several shares of one."},
      {device_binding_conditions, "device-binding-conditions",
       {always}, "DRADeviceBindingConditions", "DynamicResources",
       "staging/src/k8s.io/dynamic-resource-allocation/structured/allocator.go",
       "A device with binding conditions can be allocated, after those without."},
      {device_extended_resources, "device-extended-resources", {always}, "DRAExtendedResource", "DynamicResources",
       "pkg/scheduler/framework/plugins/dynamicresources/extendeddynamicresources.go",
       "A DeviceClass serves an extended resource on the nodes that do not advertise it."},
      {device_extended_resources_scored, "device-extended-resources-scored",
       {since(35)}, "DRAExtendedResource", "NodeResourcesFit",
       "pkg/scheduler/framework/plugins/noderesources/resource_allocation.go",
       "A score that names such a resource counts the devices of its class."},
      {taint_named_in_message, "taint-named-in-message", {before(34, 2)}, "", "",
       "pkg/scheduler/framework/plugins/tainttoleration/taint_toleration.go",
       "A pod's message names the first taint of each node that it does not tolerate."},
      {oversized_request_unresolvable, "oversized-request-unresolvable", {since(34)}, "", "",
       "pkg/scheduler/framework/plugins/noderesources/fit.go",
       "Preemption does not look at a node whose whole allocatable is less than the pod's request."},
      {excluded_nodes_in_message, "excluded-nodes-in-message", {since(32)}, "", "",
       "pkg/scheduler/schedule_one.go",
       "A pod's message counts the nodes that a PreFilter plugin excluded."},
      {volume_affinity_conflict_message, "volume-affinity-conflict-message", {before(33)}, "", "",
       "pkg/scheduler/framework/plugins/volumebinding/binder.go",
       "A volume that is out of reach is called a volume node affinity conflict."},
      {volume_in_use_old_message, "volume-in-use-old-message", {before(34)}, "", "",
       "pkg/scheduler/framework/plugins/volumerestrictions/volume_restrictions.go",
       "A ReadWriteOncePod claim that is in use is blamed on the node."},
  };
  // clang-format on
}

}  // namespace

std::span<const KnownRelease> known_releases() { return release_table; }

std::span<const BehaviourRow> behaviour_table() {
  static const std::vector<BehaviourRow> rows = list_behaviours();
  return rows;
}

const BehaviourRow& row_of(Behaviour behaviour) {
  return *std::ranges::find(behaviour_table(), behaviour, &BehaviourRow::behaviour);
}

}  // namespace koord::kube
