#pragma once

#include <unordered_map>

#include "kube/api/inventory.hpp"

/// Which controller has which pod, and what it makes of a node.
namespace koord::kube {

constexpr std::string_view template_hash_label = "pod-template-hash";
constexpr std::string_view revision_hash_label = "controller-revision-hash";
constexpr std::string_view template_generation_label = "pod-template-generation";
constexpr std::string_view job_index_label = "batch.kubernetes.io/job-completion-index";
constexpr std::string_view index_failures_annotation = "batch.kubernetes.io/job-index-failure-count";

/// The workloads whose controllers decide their own number of pods, in the input's order: not a Deployment's
/// ReplicaSets, not one that is being deleted, and of a CronJob only its Jobs. A Job whose pods take turns, as a hook's
/// do, is among them only for planning.
enum class Acting { in_a_run, in_planning };
std::vector<const Workload*> acting_workloads(const Inventory& inventory, Acting acting_in = Acting::in_a_run);

/// Each list is oldest first.
using ReplicaSetsByDeployment = std::unordered_map<const Workload*, std::vector<const Workload*>>;
ReplicaSetsByDeployment replica_sets_by_deployment(const Inventory& inventory);

bool is_static_pod(const Meta& pod);
/// A DaemonSet's pod or a static one, which exists only for its node.
bool belongs_to_its_node(const Meta& pod);

/// Nothing if the pod's name is not one of this StatefulSet's.
std::optional<std::int64_t> ordinal_of(const Meta& pod, const Workload& stateful_set);

/// The template's spec, with the tolerations that every daemon gets.
PodSpec daemon_spec(const Workload& daemon_set);
/// Whether a pod that is there may stay, and whether a node without one gets one. `spec` is the daemon_spec().
/// Follows NodeShouldRunDaemonPod in pkg/controller/daemon/daemon_controller.go.
bool daemon_may_stay(const Workload& daemon_set, const PodSpec& spec, const Node& node);
bool daemon_should_run(const Workload& daemon_set, const PodSpec& spec, const Node& node);
/// The node that a DaemonSet's pod is on, or is tied to while it is pending. Empty if there is none.
std::string_view daemon_target(const Pod& pod);

bool is_control_plane(const Node& node);
bool has_no_execute_taint(const Node& node);
/// The node lifecycle controller no longer hears from its kubelet.
bool is_unreachable(const Node& node);
/// It is unreachable, and has no out-of-service taint to say that its pods have stopped.
bool keeps_deleted_pods(const Node& node);

}  // namespace koord::kube
