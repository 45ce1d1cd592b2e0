#pragma once

#include "sim/framework/world.hpp"

namespace koord::sim {

/// Reports a gap for each feature of the release, or value of a feature gate, that is not modelled and could change
/// where this pod goes. If the user accepts it, the pod is scheduled as if that feature were off.
void report_feature_gate_gaps(PodId pod, World& world);
/// The same for what bears on every pod. Call it when the first pod is to be placed.
void report_topology_label_gap(World& world);

}  // namespace koord::sim
