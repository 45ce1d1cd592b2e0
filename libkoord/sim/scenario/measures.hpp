#pragma once

#include "sim/framework/scheduler.hpp"
#include "sim/result/comparison.hpp"

namespace koord::sim {

/// Packing, spread and stranded GPUs at the end of two runs.
std::vector<Measure> measures_of(const Scheduler& before, const Scheduler& after);

}  // namespace koord::sim
