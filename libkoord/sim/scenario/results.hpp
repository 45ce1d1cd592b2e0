#pragma once

#include "sim/engine/engine.hpp"
#include "sim/result/run_result.hpp"

/// Turns a run that is at rest into plain data. The results point into the run and its input.
namespace koord::sim {

/// Those that are there, and neither cordoned nor down.
NodeSet nodes_in_use(const Cluster& cluster);

ClusterResult cluster_result(const Cluster& cluster);

/// Without the cluster, explanations and groups, which take time in proportion to the cluster's size.
RunResult outcome_of(const Engine& engine);

/// All of it. It runs the filters again to find nearest nodes: for each explained pod, and for the first
/// `groups_advised` groups of unplaced pods. With 0, those are not grouped.
RunResult result_of(Engine& engine, std::size_t groups_advised);

/// Those of the input, then those of the run.
kube::Notes notes_of(const Engine& engine);

/// For each workload that acts on its own, in the input's order.
std::vector<WorkloadResult> workload_results(const Engine& engine);

}  // namespace koord::sim
