#pragma once

#include <set>
#include <unordered_map>

#include "hook/gates/hooks.hpp"
#include "hook/plan/plan.hpp"

namespace koord::hook {

/// All that the hooks need to know of the node.
NodeState describe_node(const Settings& settings, const Inputs& inputs, const PodList& pods, const TargetNode& target,
                        const CpuFacts& facts, Diagnostics& diagnostics);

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

/// Empty if the pod has no uid.
std::string cgroup_of(const Pod& pod, const host::CgroupLayout& layout);
/// The last name of a container's cgroup. Nothing if it has no id, or one that we cannot place.
std::optional<std::string> cgroup_name_of(const Container& container, const host::CgroupLayout& layout);
/// The only cgroup in the pod's that is no container's.
std::optional<std::string> find_sandbox(const Pod& pod, const TargetNode& target);

}  // namespace koord::hook
