#pragma once

#include "kube/api/pod_spec.hpp"

namespace koord::kube {

/// What a pod holds on its node: containers, sidecars, init containers, pod-level requests and overhead.
/// Give a raw manifest apply_pod_defaults() first, and pass Pod::running_spec() for a pod that is on a node.
ResourceList pod_requests(const PodSpec& spec);
ResourceList pod_limits(const PodSpec& spec);

/// The containers' part of those.
ResourceList container_requests(const PodSpec& spec);
ResourceList container_limits(const PodSpec& spec);

/// As NodeResourcesFit scores a pod that it is placing: a container that leaves out cpu or memory counts 100m or 200Mi,
/// and pod-level requests are ignored.
ResourceList scored_requests(const PodSpec& spec);
/// As it counts a pod that is on a node.
ResourceList non_zero_requests(const PodSpec& spec);
/// The same in a release that lacks Behaviour::sidecars_in_scored_usage.
ResourceList non_zero_requests_without_sidecars(const PodSpec& spec);

/// The API server's defaulting: requests from limits, and host ports on the host's network.
void apply_pod_defaults(PodSpec& spec);
/// The part of that which leaves the pod-level resources as they are.
void apply_container_defaults(PodSpec& spec);

}  // namespace koord::kube
