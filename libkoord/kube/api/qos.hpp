#pragma once

#include "kube/api/pod_spec.hpp"

namespace koord::kube {

enum class QosClass { guaranteed, burstable, best_effort };

/// As in a pod's status.qosClass.
std::string_view name_of(QosClass qos);

/// Follows ComputePodQOS in pkg/apis/core/v1/helper/qos/qos.go. Give a raw manifest apply_pod_defaults() first.
QosClass qos_class_of(const PodSpec& spec);

}  // namespace koord::kube
