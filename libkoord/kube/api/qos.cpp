#include "kube/api/qos.hpp"

namespace koord::kube {

KubeQos qos_class_of(const PodSpec& spec) {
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
  if (!states_any) return KubeQos::best_effort;
  return requests_equal_limits ? KubeQos::guaranteed : KubeQos::burstable;
}

}  // namespace koord::kube
