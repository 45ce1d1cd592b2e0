#pragma once

#include "hook/model/pod.hpp"
#include "hook/plan/target_node.hpp"

/// What the kubelet's log files tell of its pods, for a command that has no list of them.
namespace koord::hook {

/// Each has only its namespace, name and uid. It may have ended.
std::vector<Pod> pods_with_logs(const HostPaths& paths);

/// Those of them that have a cgroup, with it, and with the names and cgroups of their containers.
std::vector<Pod> running_pods_with_logs(const TargetNode& target);

}  // namespace koord::hook
