#pragma once

#include "health/checks/config.hpp"
#include "health/model/state.hpp"

namespace koord::health {

/// Runs the checks, and returns within the environment's timeout whatever blocks. It renews the samples in
/// `state`, and its memory of the kernel's log.
Report run_sweep(const Environment& environment, const Config& config, State& state);

}  // namespace koord::health
