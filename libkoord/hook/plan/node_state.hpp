#pragma once

#include "hook/gates/hooks.hpp"
#include "hook/plan/target_node.hpp"

namespace koord::hook {

/// All that the hooks need to know of the node.
NodeState describe_node(const Settings& settings, const Inputs& inputs, const PodList& pods, const TargetNode& target,
                        const CpuFacts& facts, Diagnostics& diagnostics);

}  // namespace koord::hook
