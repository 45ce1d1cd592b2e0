#pragma once

#include "kube/api/meta.hpp"
#include "kube/api/pod_spec.hpp"
#include "kube/api/qos.hpp"

namespace koord::kube {

/// A Pod as its node reads it: what it runs, and how far that has come. What only the scheduler reads is not decoded,
/// so nothing there can be a fault or a gap. It shares no memory with other pods.
struct NodePod {
  enum class RestartPolicy { always, on_failure, never };

  struct ContainerStatus {
    std::string name;
    std::string container_id;
    /// Set once it has terminated.
    std::optional<std::int64_t> exit_code;
    /// The limits that it runs with, if the status has `resources`.
    std::optional<ResourceList> limits;
    bool is_ephemeral = false;
    /// Whether this run, or the one before, ended with the reason OOMKilled.
    bool was_oom_killed = false;
  };

  Meta meta;
  /// As written, with only what PodSpec::decode_for_node reads.
  PodSpec spec;
  std::string node_name;
  RestartPolicy restart_policy = RestartPolicy::always;
  std::string phase;
  /// As the status gives it. Without one, see qos_class_of().
  std::optional<KubeQos> qos_class;
  /// Those of the init containers, then the others', then the ephemeral ones'.
  std::vector<ContainerStatus> container_statuses;

  /// The kubelet has yet to act on the spec as it is now.
  bool resize_is_pending = false;

  static NodePod decode(const doc::Field& object, Notes& notes);
};

}  // namespace koord::kube
