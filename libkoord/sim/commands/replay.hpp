#pragma once

#include "sim/commands/replay_input.hpp"

namespace koord::sim {

/// Plays the pods and Jobs of the input and of the trace on the engine's clock.
Answer replay(const CommonOptions& common, const Trace& trace);

/// Does that for each side of a diff.
Answer diff_replays(const CommonOptions& common, const DiffOptions& options, const Trace& trace);

}  // namespace koord::sim
