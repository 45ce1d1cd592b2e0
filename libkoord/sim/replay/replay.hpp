#pragma once

#include "sim/replay/replay_input.hpp"
#include "sim/result/replay.hpp"

namespace koord::sim {

/// Plays the input's events on the engine's clock, until nothing more can happen. The result points into the input.
/// With node pools, it may throw SparesRanOut.
ReplayResult replay(const ReplayInput& input, const Config& config, RunOptions options);

}  // namespace koord::sim
