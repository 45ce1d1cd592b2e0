#pragma once

#include "sim/engine/engine.hpp"
#include "sim/result/run_result.hpp"

namespace koord::sim {

/// For each rollout and drain that can never finish: who waits for what, and what would free it. `result` needs its
/// pods and rollouts.
std::vector<Obstacle> obstacles_in(const Engine& engine, const RunResult& result);

}  // namespace koord::sim
