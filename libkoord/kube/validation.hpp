#pragma once

#include "kube/pod_spec.hpp"
#include "kube/policy.hpp"

/// The API server's refusals that turn on a pod's resources. Each throws a bad-input Error that names the field.
namespace koord::kube {

void validate_resources(const PodSpec& spec);
void validate_against(const LimitRange& range, const PodSpec& spec);

}  // namespace koord::kube
