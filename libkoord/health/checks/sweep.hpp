#pragma once

#include "health/checks/config.hpp"

namespace koord::health {

/// Runs the checks, and returns within the environment's timeout whatever blocks. `samples` has those of the last
/// sweep, if any, and is renewed.
Report run_sweep(const Environment& environment, const Config& config, Samples& samples);

}  // namespace koord::health
