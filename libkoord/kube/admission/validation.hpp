#pragma once

#include "kube/api/pod_spec.hpp"

/// The API server's refusals of a new pod. Each throws a bad-input Error that names the field.
namespace koord::kube {

/// Takes the spec with its defaults applied.
void validate_spec(const PodSpec& spec);
void validate_resources(const PodSpec& spec);

}  // namespace koord::kube
