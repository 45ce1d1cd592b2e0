#pragma once

#include "sim/engine/engine.hpp"
#include "sim/result/run_result.hpp"

namespace koord::sim {

/// The pods that do not run, by their reasons, the largest group first. The first `groups_advised` get advice.
std::vector<UnplacedGroup> group_unplaced(std::span<const PodResult> pods, Engine& engine, std::size_t groups_advised);

}  // namespace koord::sim
