// On a node with faster CPUs than the cluster's standard, a CPU limit buys less time.

#include <fmt/core.h>

#include "hook/gate.hpp"
#include "hook/units.hpp"

namespace koord::hook {

void cpu_normalization(const Context& context, Wishes& wishes) {
  const std::optional<double> ratio = context.node.ratio;
  if (!ratio || (context.level != Level::pod && context.level != Level::container)) return;
  const Pod& pod = *context.pod;
  const std::int64_t original = context.level == Level::pod ? pod.quota : context.container->quota;
  if (original <= 0 || (pod.qos != Qos::ls && (pod.qos != Qos::none || pod.allocated_cpus() != nullptr))) return;
  wishes.set(wishes.quota, normalized_quota(original, *ratio),
             fmt::format("the CPU limit's quota {} at the Node's normalization ratio {}", original, *ratio));
}

}  // namespace koord::hook
