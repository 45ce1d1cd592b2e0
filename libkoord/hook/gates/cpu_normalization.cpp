// On a node with faster CPUs than the cluster's standard, a CPU limit buys less time.
// Follows koordlet's runtimehooks/hooks/cpunormalization/cpu_normalization.go.

#include <fmt/core.h>

#include "hook/gates/hooks.hpp"
#include "hook/model/units.hpp"

namespace koord::hook {

void cpu_normalization(const Context& context, Desired& desired) {
  const std::optional<double> ratio = context.node.ratio;
  if (!ratio || (context.level != Level::pod && context.level != Level::container)) return;
  const Pod& pod = *context.pod;
  const std::int64_t original = context.level == Level::pod ? pod.quota : context.container->quota;
  if (original <= 0 || (pod.qos != QosClass::ls && (pod.qos != QosClass::none || pod.allocated_cpus() != nullptr)))
    return;
  desired.set(desired.quota, normalized_quota(original, *ratio),
              fmt::format("the CPU limit's quota {} at the Node's normalization ratio {}", original, *ratio));
  desired.scaled_quota = original;
  desired.follows_resize = pod.is_being_resized;
}

}  // namespace koord::hook
