#pragma once

#include "sim/result/run_result.hpp"
#include "sim/scenario/experiment.hpp"

/// Turns a finished run into plain data. The results point into the run and its input.
namespace koord::sim {

Summary summary_of(const Scheduler& run);
ClusterResult result_of(const Cluster& cluster);
/// Without an explanation.
PodResult result_of(const Outcome& outcome, const Scheduler& run);
LossResult result_of(const Loss& loss, const Scheduler& run);

/// It runs the filters again to find nearest nodes: for each explained pod, and for the first `groups_advised` groups
/// of unplaced pods. With 0, those are not grouped.
RunResult result_of(Experiment& experiment, std::size_t groups_advised);

/// Those of the input, then those of the run.
kube::Notes notes_of(const Scheduler& run);

}  // namespace koord::sim
