#pragma once

#include "sim/engine/engine.hpp"
#include "sim/scenario/mix.hpp"

namespace koord::sim {

/// A run with far more new nodes than are needed, at rest.
struct RunWithPlenty {
  const Engine& engine;
  /// By kind.
  std::vector<std::vector<NodeId>> new_nodes;
};

/// What any mix needs in order to hold the pods that the run has placed, and to do so without the nodes that have any
/// one value of a label in `survived`. The rules know of requests, node selectors, taints and anti-affinity by host.
std::vector<MixRule> rules_for_any_mix(const RunWithPlenty& run, std::span<const std::string> survived);

/// How many pods that the run has not placed might fit with fewer nodes. Only affinity and spreading bring that about.
std::size_t pods_that_fewer_nodes_may_help(const RunWithPlenty& run);

}  // namespace koord::sim
