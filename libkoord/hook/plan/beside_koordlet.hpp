#pragma once

#include "hook/gates/hooks.hpp"
#include "hook/plan/target_node.hpp"

namespace koord::hook {

/// The gates of the koordlet that runs on the node now, in a pod or not. Nothing if none does. Its traces in the
/// cgroups are no sign, as it leaves them behind.
std::optional<GateSettings> running_koordlet(const TargetNode& target, const Inputs& inputs, const PodList& pods);

/// Adds what the NodeSLO or the feature gates ask of a koordlet, and no koordlet does.
void report_what_koordlet_leaves(const TargetNode& target, const NodeState& node, Diagnostics& diagnostics);

}  // namespace koord::hook
