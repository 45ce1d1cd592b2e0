#pragma once

#include "sim/scenario/experiment.hpp"

namespace koord::sim {

using PodTest = std::function<bool(PodId)>;

/// The pods that `--explain` names.
PodTest named_pods(const std::vector<std::string>& keys, const Experiment& experiment);
/// The first pod of each of the first few workloads, for a report that shows some scores unasked.
PodTest sample_pods(const Experiment& experiment);

}  // namespace koord::sim
