#pragma once

#include "sim/engine/engine.hpp"
#include "sim/result/answer.hpp"

namespace koord::sim {

/// A node, and the planned one that takes its place.
struct Replacement {
  std::string old_node, new_node;
};

/// Replaces the nodes in their order, from where the engine is at rest. Each batch of `surge` new nodes joins before as
/// many old ones are drained and deleted. With a surge of 0, one old node goes before its successor joins. It stops at
/// a drain that cannot finish. The result has no `run`.
Upgrade run_upgrade(Engine& engine, std::span<const Replacement> replacements, std::size_t surge);

}  // namespace koord::sim
