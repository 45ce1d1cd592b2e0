#pragma once

#include "sim/scenario/experiment.hpp"

namespace koord::simulate {

using PodTest = std::function<bool(sim::PodId)>;

/// The pods that `--explain` names.
PodTest named_pods(const std::vector<std::string>& keys, const sim::Experiment& experiment);
/// The first pod of each of the first few workloads, for a report that shows some scores unasked.
PodTest sample_pods(const sim::Experiment& experiment);

}  // namespace koord::simulate
