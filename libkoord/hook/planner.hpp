#pragma once

#include <set>
#include <unordered_map>

#include "hook/gate.hpp"
#include "hook/plan.hpp"

namespace koord::hook {

using PodList = std::vector<const Pod*>;
PodList list_of(const std::vector<Pod>& pods);

/// All that the gates need to know of the node.
NodeState describe_node(const Settings& settings, const Inputs& inputs, const PodList& pods, const Machine& machine,
                        const CpuFacts& facts, Notes& notes);

/// "namespace/name"
using PausedPods = std::set<std::string>;

/// The name of each pod cgroup's sandbox. Finding it costs more than reading the pod's values, so a daemon keeps this.
using SandboxNames = std::unordered_map<std::string, std::string>;

/// The reconciler's pass: all that differs between what the gates want and the machine. It writes nothing.
Plan plan_node(const Machine& machine, const NodeState& node, const PodList& pods, const PausedPods& paused,
               SandboxNames* sandboxes = nullptr);

/// What is due in the cgroup of a pod whose sandbox is starting.
Plan plan_new_pod(const Machine& machine, const NodeState& node, const Pod& pod);

/// Empty if the pod has no uid.
std::string cgroup_of(const Pod& pod, const host::CgroupLayout& layout);
/// The last name of a container's cgroup. Nothing if it has no id, or one that we cannot place.
std::optional<std::string> cgroup_name_of(const Container& container, const host::CgroupLayout& layout);
/// The only cgroup in the pod's that is no container's.
std::optional<std::string> find_sandbox(const Pod& pod, const Machine& machine);

}  // namespace koord::hook
