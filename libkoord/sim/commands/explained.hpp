#pragma once

#include "sim/engine/engine.hpp"
#include "sim/result/answer.hpp"

namespace koord::sim {

using PodTest = std::function<bool(PodId)>;

/// The pods that `--explain` names, with their successors. A key that names no pod stands for the pods of a workload.
PodTest named_pods(const std::vector<std::string>& keys, const Catalog& catalog);
/// After the run: it is bad input to have named a pod that was never pending.
void check_named_pods(const std::vector<std::string>& keys, const RunResult& run);
/// For each named workload of which the run has placed no pod, what the scheduler would do with one that is running.
std::vector<RunningPodResult> explain_running(const std::vector<std::string>& keys, const Engine& engine,
                                              const RunResult& run, Answer& answer);
/// The first pod that is asked about, of each of the first few workloads, for a report that shows some scores unasked.
PodTest sample_pods(const Catalog& catalog);

}  // namespace koord::sim
