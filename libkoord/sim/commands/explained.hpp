#pragma once

#include "sim/cluster/catalog.hpp"
#include "sim/result/run_result.hpp"

namespace koord::sim {

using PodTest = std::function<bool(PodId)>;

/// The pods that `--explain` names, with their successors.
PodTest named_pods(const std::vector<std::string>& keys, const Catalog& catalog);
/// After the run: it is bad input to have named a pod that was never pending.
void check_named_pods(const std::vector<std::string>& keys, const RunResult& run);
/// The first pod that is asked about, of each of the first few workloads, for a report that shows some scores unasked.
PodTest sample_pods(const Catalog& catalog);

}  // namespace koord::sim
