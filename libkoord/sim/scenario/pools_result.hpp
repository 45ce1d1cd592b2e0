#pragma once

#include "sim/engine/engine.hpp"
#include "sim/result/pools.hpp"

namespace koord::sim {

/// A pool that has neither grown nor shrunk.
PoolResult pool_result(const kube::NodePool& pool, std::size_t size);

/// From the input to where the run is now. Nothing if the run has no autoscaler.
std::optional<PoolsResult> pools_result(const Engine& engine);

/// The names of the nodes that the autoscaler of a fork has added since it went on from `base`.
std::vector<std::string> nodes_added_since(const Engine& base, const Engine& fork);

/// Says whose rules add and remove nodes.
void note_autoscaler_rules(const kube::Inventory& inventory, kube::Notes& notes, bool has_timers = false);

}  // namespace koord::sim
