#pragma once

#include <string_view>

/// The names of Koordinator's labels, annotations and resources. They follow the constants in its apis/extension.
namespace koord::koordinator {

namespace label {

// On a pod.
constexpr std::string_view qos_class = "koordinator.sh/qosClass";
constexpr std::string_view priority_class = "koordinator.sh/priority-class";
constexpr std::string_view priority = "koordinator.sh/priority";
constexpr std::string_view core_sched_group_id = "koordinator.sh/core-sched-group-id";
constexpr std::string_view core_sched_policy = "koordinator.sh/core-sched-policy";
constexpr std::string_view scheduler_name = "scheduling.koordinator.sh/scheduler-name";
constexpr std::string_view quota_name = "quota.scheduling.koordinator.sh/name";
constexpr std::string_view quota_preemptible = "quota.scheduling.koordinator.sh/preemptible";
constexpr std::string_view disable_preemptible = "scheduling.koordinator.sh/disable-preemptible";
constexpr std::string_view questioned_object_key = "scheduling.koordinator.sh/questioned-object-key";
constexpr std::string_view reservation_ignored = "scheduling.koordinator.sh/reservation-ignored";
constexpr std::string_view operating_mode = "scheduling.koordinator.sh/operating-mode";
constexpr std::string_view pod_group = "pod-group.scheduling.sigs.k8s.io";
constexpr std::string_view lightweight_gang_name = "pod-group.scheduling.sigs.k8s.io/name";
constexpr std::string_view lightweight_gang_min_available = "pod-group.scheduling.sigs.k8s.io/min-available";

// On a pod, and on a node that offers it.
constexpr std::string_view gpu_isolation_provider = "koordinator.sh/gpu-isolation-provider";

// On a node.
constexpr std::string_view cpu_bind_policy = "node.koordinator.sh/cpu-bind-policy";
constexpr std::string_view numa_allocate_strategy = "node.koordinator.sh/numa-allocate-strategy";
constexpr std::string_view numa_topology_policy = "node.koordinator.sh/numa-topology-policy";
constexpr std::string_view gpu_vendor = "node.koordinator.sh/gpu-vendor";
constexpr std::string_view gpu_model = "node.koordinator.sh/gpu-model";
constexpr std::string_view gpu_partition_policy = "node.koordinator.sh/gpu-partition-policy";

// On an ElasticQuota.
constexpr std::string_view quota_parent = "quota.scheduling.koordinator.sh/parent";
constexpr std::string_view quota_is_parent = "quota.scheduling.koordinator.sh/is-parent";
constexpr std::string_view quota_allow_lent = "quota.scheduling.koordinator.sh/allow-lent-resource";
constexpr std::string_view quota_allow_force_update = "quota.scheduling.koordinator.sh/allow-force-update";
// On a Reservation.
constexpr std::string_view reservation_order = "scheduling.koordinator.sh/reservation-order";
}  // namespace label

namespace annotation {

// On a pod.
constexpr std::string_view resource_spec = "scheduling.koordinator.sh/resource-spec";
constexpr std::string_view resource_status = "scheduling.koordinator.sh/resource-status";
constexpr std::string_view numa_topology_spec = "scheduling.koordinator.sh/numa-topology-spec";
constexpr std::string_view device_allocated = "scheduling.koordinator.sh/device-allocated";
constexpr std::string_view device_allocate_hint = "scheduling.koordinator.sh/device-allocate-hint";
constexpr std::string_view gpu_partition_spec = "scheduling.koordinator.sh/gpu-partition-spec";
constexpr std::string_view extended_resource_spec = "node.koordinator.sh/extended-resource-spec";
constexpr std::string_view cpu_qos = "koordinator.sh/cpuQOS";
constexpr std::string_view network_qos = "koordinator.sh/networkQOS";
constexpr std::string_view oom_score_adj = "koordinator.sh/oom-score-adj";
constexpr std::string_view oom_score_adj_spec = "koordinator.sh/oom-score-adj-spec";
constexpr std::string_view reservation_affinity = "scheduling.koordinator.sh/reservation-affinity";
constexpr std::string_view reservation_allocated = "scheduling.koordinator.sh/reservation-allocated";
constexpr std::string_view exact_match_reservation = "scheduling.koordinator.sh/exact-match-reservation";
constexpr std::string_view network_topology_selector = "scheduling.koordinator.sh/network-topology-selector";
constexpr std::string_view scheduling_hint = "scheduling.koordinator.sh/scheduling-hint";
constexpr std::string_view internal_scheduling_hint = "internal.scheduling.koordinator.sh/scheduling-hint";
constexpr std::string_view load_scaling_factors = "scheduling.koordinator.sh/load-estimated-scaling-factors";
constexpr std::string_view load_seconds_after_scheduled =
    "scheduling.koordinator.sh/load-estimated-seconds-after-pod-scheduled";
constexpr std::string_view load_seconds_after_initialized =
    "scheduling.koordinator.sh/load-estimated-seconds-after-initialized";

// On a pod or a PodGroup.
constexpr std::string_view gang_name = "gang.scheduling.koordinator.sh/name";
constexpr std::string_view gang_min_available = "gang.scheduling.koordinator.sh/min-available";
constexpr std::string_view gang_groups = "gang.scheduling.koordinator.sh/groups";
constexpr std::string_view gang_match_policy = "gang.scheduling.koordinator.sh/match-policy";
constexpr std::string_view gang_match_policy_alias = "pod-group.scheduling.sigs.k8s.io/match-policy";
constexpr std::string_view gang_network_topology_spec = "gang.scheduling.koordinator.sh/network-topology-spec";

// On a node or its NodeResourceTopology.
constexpr std::string_view cpu_topology = "node.koordinator.sh/cpu-topology";
constexpr std::string_view cpu_shared_pools = "node.koordinator.sh/cpu-shared-pools";
constexpr std::string_view be_cpu_shared_pools = "node.koordinator.sh/be-cpu-shared-pools";
constexpr std::string_view pod_cpu_allocs = "node.koordinator.sh/pod-cpu-allocs";
constexpr std::string_view node_reservation = "node.koordinator.sh/reservation";
constexpr std::string_view system_qos_resource = "node.koordinator.sh/system-qos-resource";
constexpr std::string_view cpu_manager_policy = "kubelet.koordinator.sh/cpu-manager-policy";
constexpr std::string_view cpu_normalization_ratio = "node.koordinator.sh/cpu-normalization-ratio";
constexpr std::string_view amplification_ratio = "node.koordinator.sh/resource-amplification-ratio";
constexpr std::string_view raw_allocatable = "node.koordinator.sh/raw-allocatable";
constexpr std::string_view usage_thresholds = "scheduling.koordinator.sh/usage-thresholds";

constexpr std::string_view colocation_strategy = "node.koordinator.sh/colocation-strategy";
constexpr std::string_view third_party_allocations = "node.koordinator.sh/thirdPartyAllocations";
// On a Device, an ElasticQuota, a Reservation or a ClusterColocationProfile.
constexpr std::string_view gpu_partitions = "scheduling.koordinator.sh/gpu-partitions";
constexpr std::string_view quota_namespaces = "quota.scheduling.koordinator.sh/namespaces";

constexpr std::string_view quota_shared_weight = "quota.scheduling.koordinator.sh/shared-weight";
constexpr std::string_view reservation_restricted_options = "scheduling.koordinator.sh/reservation-restricted-options";
constexpr std::string_view skip_update_resources = "config.koordinator.sh/skip-update-resources";
}  // namespace annotation

namespace resource {

constexpr std::string_view batch_cpu = "kubernetes.io/batch-cpu";  // in millicores
constexpr std::string_view batch_memory = "kubernetes.io/batch-memory";
constexpr std::string_view mid_cpu = "kubernetes.io/mid-cpu";  // in millicores
constexpr std::string_view mid_memory = "kubernetes.io/mid-memory";

/// Percent of a card: short for the same amount of gpu_core and of gpu_memory_ratio.
constexpr std::string_view gpu = "koordinator.sh/gpu";
/// The number of cards over which the other amounts are divided.
constexpr std::string_view gpu_shared = "koordinator.sh/gpu.shared";
constexpr std::string_view gpu_core = "koordinator.sh/gpu-core";
constexpr std::string_view gpu_memory = "koordinator.sh/gpu-memory";
constexpr std::string_view gpu_memory_ratio = "koordinator.sh/gpu-memory-ratio";

/// Vendors' names for whole cards.
constexpr std::string_view whole_gpus[] = {"amd.com/gpu", "dcu.com/gpu", "nvidia.com/gpu"};
/// The devices besides GPUs that DeviceShare allocates.
constexpr std::string_view other_devices[] = {"koordinator.sh/rdma", "koordinator.sh/fpga", "huawei.com/npu-core",
                                              "huawei.com/npu-cpu", "huawei.com/npu-dvpp"};
/// Old names, which koord-scheduler replaces before any plugin sees a pod.
constexpr std::string_view deprecated[] = {
    "koordinator.sh/batch-cpu", "koordinator.sh/batch-memory",    "kubernetes.io/gpu",  "kubernetes.io/gpu-core",
    "kubernetes.io/gpu-memory", "kubernetes.io/gpu-memory-ratio", "kubernetes.io/rdma", "kubernetes.io/fpga"};

}  // namespace resource

/// A value of label::gpu_isolation_provider.
constexpr std::string_view hami_core = "HAMi-core";

}  // namespace koord::koordinator
