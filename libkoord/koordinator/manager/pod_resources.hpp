#pragma once

#include "koordinator/classes.hpp"

/// What Koordinator's webhook does to a pod's resources. Follows cluster_colocation_profile.go,
/// extended_resource_spec.go and device_resource_spec.go in its pkg/webhook/pod/mutating.
namespace koord::koordinator {

/// In the classes mid and batch, cpu and memory become the resources of that class.
void rename_resources(PriorityClass priority_class, kube::PodSpec& spec);

/// The value of annotation::extended_resource_spec. Empty if no container has a batch resource.
std::string extended_resource_spec_of(const kube::PodSpec& spec);

/// Replaces koordinator.sh/gpu by compute and memory, and says over how many cards a share is divided.
void spell_out_gpu_shares(kube::PodSpec& spec);

}  // namespace koord::koordinator
