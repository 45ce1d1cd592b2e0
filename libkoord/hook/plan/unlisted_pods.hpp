#pragma once

#include "hook/plan/target_node.hpp"

namespace koord::hook {

/// The CPUs to which the node's other pods are confined: those that are not among `pods`, or whose own CPUs cannot be
/// read from them. Any of these CPUs may be exclusive.
CpuSet cpus_of_unlisted_pods(const TargetNode& target, const PodList& pods);

}  // namespace koord::hook
