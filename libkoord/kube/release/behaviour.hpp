#pragma once

#include <vector>

#include "kube/release/release.hpp"

namespace koord::kube {

/// What some releases of Kubernetes do, and others do not. behaviour_table.cpp says what each is, and where it holds.
enum class Behaviour : std::uint8_t {
  // The API server and the controllers
  pod_level_resources,
  pod_level_defaults_after_admission,
  affinity_label_keys,
  topology_labels_on_pods,
  image_volumes,
  restart_all_containers,
  toleration_comparisons,
  pod_security_container_engine,
  pod_security_tcp_buffers,
  pod_security_probe_hosts,
  pod_security_user_namespaces,
  pod_security_tcp_tuning,
  stateful_set_max_unavailable,

  // What a running pod holds
  resized_containers,
  resize_conditions,
  resized_pod_level_resources,
  resize_summed_by_pod,
  sidecars_in_scored_usage,
  sidecar_host_ports,

  // Filters, scores and preemption
  balance_skips_pods_without_requests,
  balance_scores_the_change,
  namespace_selector_too_wide,
  image_volumes_scored,
  image_volumes_raise_ceiling,
  declared_features,
  victims_sorted,
  failure_clears_nomination,
  batching,
  idle_scheduler_ends_backoff,
  queueing_hints,
  anti_affinity_hint_both_ways,
  anti_affinity_hint_any_term,
  preemptors_bind_wakes_pods,

  // Volumes
  in_tree_limit_plugins,
  attach_limit_in_allocatable,
  attachments_count,
  local_volume_narrows_nodes,
  storage_capacity_scoring,
  csi_driver_required,

  // Devices
  device_claims,
  structured_devices,
  device_admin_access,
  device_alternatives,
  device_alternatives_scored,
  all_devices_alternative_faults,
  all_devices_needs_one,
  all_devices_not_given_back,
  device_filter_timeout,
  unusable_pools_skipped,
  device_taints,
  device_taint_rules,
  device_counters,
  device_capacity,
  device_shared_within_request,
  device_binding_conditions,
  device_extended_resources,
  device_extended_resources_scored,

  // Messages
  taint_named_in_message,
  oversized_request_unresolvable,
  excluded_nodes_in_message,
  volume_affinity_conflict_message,
  volume_in_use_old_message,
};

/// The versions from `first` up to, and without, `end`.
struct VersionRange {
  Version first, end;
};

struct BehaviourRow {
  Behaviour behaviour;
  /// What results and docs/versions.md call it.
  std::string_view name;
  std::vector<VersionRange> holds_in;
  /// If there is one, the behaviour holds only while it is on.
  std::string_view feature_gate;
  /// The scheduler plugin in whose answers it shows. Empty if there is none.
  std::string_view plugin;
  /// The file of kubernetes/kubernetes that it follows.
  std::string_view upstream_file;
  /// A sentence for users.
  std::string_view effect;
};

/// A Behaviour has one row, or one for each feature gate that it has had. A row comes after those that it builds on.
std::span<const BehaviourRow> behaviour_table();
/// The newest, if it has several.
const BehaviourRow& row_of(Behaviour behaviour);

}  // namespace koord::kube
