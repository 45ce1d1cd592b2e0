#pragma once

#include "sim/result/answer.hpp"
#include "sim/scenario/experiment.hpp"

namespace koord::sim {

/// Tries the loss of each of the label's values in turn, on all cores, each time from where `base` left the cluster.
/// What the trials note is added to `notes`.
Drill run_drill(Experiment& base, const Config& config, const RunOptions& options, const std::string& label,
                kube::Notes& notes);

}  // namespace koord::sim
