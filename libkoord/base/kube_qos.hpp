#pragma once

#include <string_view>

namespace koord {

/// Kubernetes' QoS class of a pod, which is in its status and decides where its cgroup is. Koordinator's own classes
/// are koordinator::QosClass.
enum class KubeQos { guaranteed, burstable, best_effort };
constexpr KubeQos kube_qos_classes[] = {KubeQos::guaranteed, KubeQos::burstable, KubeQos::best_effort};

/// As in a pod's status.qosClass.
constexpr std::string_view kube_qos_name(KubeQos qos) {
  switch (qos) {
    case KubeQos::guaranteed: return "Guaranteed";
    case KubeQos::burstable: return "Burstable";
    case KubeQos::best_effort: break;
  }
  return "BestEffort";
}

}  // namespace koord
