#include "kube/api/qos.hpp"

namespace koord::kube {

std::string_view name_of(QosClass qos) {
  switch (qos) {
    case QosClass::guaranteed: return "Guaranteed";
    case QosClass::burstable: return "Burstable";
    case QosClass::best_effort: break;
  }
  return "BestEffort";
}

QosClass qos_class_of(const PodSpec& spec) {
  bool states_any = false;
  bool requests_equal_limits = true;
  const auto examine = [&](const auto& holder) {
    for (const std::string_view name : {"cpu", "memory"}) {
      const Quantity request = holder.requests[name];
      const Quantity limit = holder.limits[name];
      if (!request.is_zero() || !limit.is_zero()) states_any = true;
      if (limit.is_zero() || request != limit) requests_equal_limits = false;
    }
  };
  // Pod-level resources decide alone, where there are any.
  examine(spec);
  if (!states_any) {
    requests_equal_limits = true;
    for_each_container(spec, examine);
  }
  if (!states_any) return QosClass::best_effort;
  return requests_equal_limits ? QosClass::guaranteed : QosClass::burstable;
}

}  // namespace koord::kube
