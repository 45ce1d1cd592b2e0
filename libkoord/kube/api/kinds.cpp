#include "kube/api/kinds.hpp"

#include <algorithm>

namespace koord::kube {
namespace {

/// Those that a dump has most of come first.
constexpr BuiltInKind kinds_that_are_read[] = {
    {"Pod", "v1", Scope::namespaced},
    {"Node", "v1", Scope::cluster},
    {"ReplicaSet", "apps/v1", Scope::namespaced},
    {"Deployment", "apps/v1", Scope::namespaced},
    {"StatefulSet", "apps/v1", Scope::namespaced, NameRule::dns_label},
    {"DaemonSet", "apps/v1", Scope::namespaced},
    {"ReplicationController", "v1", Scope::namespaced},
    {"Job", "batch/v1", Scope::namespaced},
    {"CronJob", "batch/v1", Scope::namespaced, NameRule::cron_job},
    {"Namespace", "v1", Scope::cluster, NameRule::dns_label},
    {"Service", "v1", Scope::namespaced, NameRule::service},
    {"LimitRange", "v1", Scope::namespaced},
    {"ResourceQuota", "v1", Scope::namespaced},
    {"PodDisruptionBudget", "policy/v1", Scope::namespaced, NameRule::path_segment},
    {"PriorityClass", "scheduling.k8s.io/v1", Scope::cluster},
    {"RuntimeClass", "node.k8s.io/v1", Scope::cluster},
    {"PersistentVolumeClaim", "v1", Scope::namespaced},
    {"PersistentVolume", "v1", Scope::cluster},
    {"StorageClass", "storage.k8s.io/v1", Scope::cluster},
    {"CSINode", "storage.k8s.io/v1", Scope::cluster},
    {"CSIDriver", "storage.k8s.io/v1", Scope::cluster, NameRule::csi_driver},
    {"CSIStorageCapacity", "storage.k8s.io/v1", Scope::namespaced},
    {"VolumeAttachment", "storage.k8s.io/v1", Scope::cluster},
    {"DeviceClass", "resource.k8s.io/v1", Scope::cluster},
    {"ResourceSlice", "resource.k8s.io/v1", Scope::cluster},
    {"ResourceClaim", "resource.k8s.io/v1", Scope::namespaced},
    {"ResourceClaimTemplate", "resource.k8s.io/v1", Scope::namespaced},
    {"DeviceTaintRule", "resource.k8s.io/v1", Scope::cluster},
};

}  // namespace

std::span<const BuiltInKind> built_in_kinds() { return kinds_that_are_read; }

const BuiltInKind* find_built_in_kind(std::string_view name) {
  const auto* found = std::ranges::find(kinds_that_are_read, name, &BuiltInKind::name);
  return found == std::end(kinds_that_are_read) ? nullptr : found;
}

}  // namespace koord::kube
