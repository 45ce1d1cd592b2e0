#pragma once

#include "kube/api/pod_spec.hpp"
#include "kube/release/release.hpp"

namespace koord::kube {

/// What a pod's status says that it has been given, which during a resize is not what its spec asks for. Follows
/// k8s.io/component-helpers/resource/helpers.go.
struct ResizeStatus {
  struct Amounts {
    /// What the runtime has applied, and what the kubelet has granted.
    ResourceList applied, allocated;
  };

  std::vector<std::pair<std::string, Amounts>> containers;
  std::optional<Amounts> pod;
  /// The node cannot grant what the spec asks for, so that does not count.
  bool is_infeasible = false;

  static ResizeStatus decode(const doc::Field& status, Notes& notes);
  bool empty() const { return containers.empty() && !pod; }
  /// Whether it could make the pod hold something else than the spec's requests, in any release.
  bool differs_from(const PodSpec& spec) const;
  /// The spec with the requests that the pod holds, or nothing if those are its own.
  std::optional<PodSpec> applied_to(const PodSpec& spec, const Release& release) const;
};

}  // namespace koord::kube
