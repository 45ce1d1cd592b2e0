#pragma once

#include "sim/engine/engine.hpp"

namespace koord::sim {

/// Whether some pod of a run that is at rest might have found no node, had ties fallen otherwise or pods come in
/// another order. It errs towards yes. `start` is the cluster that the run began with.
bool room_was_tight(Engine& engine, const Cluster& start);
/// For a run that is no fork.
inline bool room_was_tight(Engine& engine) { return room_was_tight(engine, engine.input().cluster); }

/// How many seeds a good result on tight room must hold with: 100, and down to 10 for a large input.
std::size_t seeds_to_try(const Engine& engine);

}  // namespace koord::sim
