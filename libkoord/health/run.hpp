#pragma once

#include "health/config.hpp"
#include "health/environment.hpp"
#include "health/state.hpp"

namespace koord::health {

/// Runs the checks, and returns within the environment's timeout whatever blocks. Renews `state.samples`.
Report run_checks(const Environment& environment, const Config& config, State& state);

/// Changes whenever saved counters, or the clock that dates them, start again.
std::string boot_id(const host::Root& root);

}  // namespace koord::health
