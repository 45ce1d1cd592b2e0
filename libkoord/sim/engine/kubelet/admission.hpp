#pragma once

#include "sim/cluster/cluster.hpp"

/// What a kubelet checks before it takes a pod. Each returns the reason and the message of the pod that fails, or
/// nothing. Follows pkg/kubelet/lifecycle/predicate.go.
namespace koord::sim {

/// The one check that the scheduler has not made already.
std::optional<std::string> os_refusal(const PodClass& pod, const kube::Node& node);

/// All checks, for a pod that names its node and is not on it yet.
std::optional<std::string> kubelet_refusal(PodId pod, NodeId node, const Cluster& cluster);

}  // namespace koord::sim
