#pragma once

#include <set>
#include <unordered_map>

#include "hook/plan/node_state.hpp"
#include "hook/plan/plan.hpp"
#include "hook/plan/pod_cgroups.hpp"

namespace koord::hook {

/// "namespace/name"
using PausedPods = std::set<std::string>;

/// The name of each pod cgroup's sandbox. Finding it costs more than reading the pod's values, so a daemon keeps this.
using SandboxNames = std::unordered_map<std::string, std::string>;

/// The reconciler's pass: all that differs between what the hooks want and the node. It writes nothing. Without
/// `earlier_value`, no cpuset gets back the CPUs that it had to leave.
Plan plan_node(const TargetNode& target, const NodeState& node, const PodList& pods, const PausedPods& paused,
               const EarlierValue& earlier_value = {}, SandboxNames* sandboxes = nullptr);

/// What is due in the cgroup of a pod whose sandbox, or one of whose containers, is starting.
Plan plan_new_pod(const TargetNode& target, const NodeState& node, const Pod& pod);

/// Makes the sources of those mounts that must be empty directories, for a container that is being created.
Plan plan_empty_dirs(const TargetNode& target, const Pod& pod, const std::string& container, const Desired& desired);

}  // namespace koord::hook
