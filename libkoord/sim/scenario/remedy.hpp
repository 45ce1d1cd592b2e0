#pragma once

#include "sim/framework/scheduler.hpp"
#include "sim/result/explanation.hpp"

namespace koord::sim {

/// The nearest nodes first, as the cluster is now. None for a pod that fails whatever the node, nor for one that some
/// node's filters pass, as when its gang was refused.
std::vector<Remedy> remedies_for(PodId pod, Scheduler& run, std::size_t most = 3);

}  // namespace koord::sim
