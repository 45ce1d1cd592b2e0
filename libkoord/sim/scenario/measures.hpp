#pragma once

#include "sim/engine/engine.hpp"
#include "sim/result/comparison.hpp"

namespace koord::sim {

/// Those that hold a pod which is neither static nor a DaemonSet's.
NodeSet nodes_with_pods(const Cluster& cluster);

/// Packing, spread and stranded GPUs at the end of two runs.
std::vector<Measure> measures_of(const Engine& before, const Engine& after);

/// The workloads whose replicas the second run leaves on fewer nodes, or in fewer zones.
std::vector<Crowding> crowdings_of(const Engine& before, const Engine& after);

}  // namespace koord::sim
