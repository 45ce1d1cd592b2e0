#pragma once

#include "base/kube_qos.hpp"
#include "kube/api/pod_spec.hpp"

namespace koord::kube {

/// Follows ComputePodQOS in pkg/apis/core/v1/helper/qos/qos.go. Give a raw manifest apply_pod_defaults() first.
KubeQos qos_class_of(const PodSpec& spec);

}  // namespace koord::kube
