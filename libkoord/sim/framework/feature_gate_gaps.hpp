#pragma once

#include "sim/framework/feature_gates.hpp"
#include "sim/framework/world.hpp"

namespace koord::sim {

/// Reports a gap for each feature gate whose value is not modelled, and could change where this pod goes. If the user
/// accepts it, the pod is scheduled as under the default value.
void report_feature_gate_gaps(const FeatureGates& feature_gates, PodId pod, World& world);

}  // namespace koord::sim
