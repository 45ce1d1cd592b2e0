#pragma once

#include "hook/plan/target_node.hpp"

/// Which cgroups are a pod's, its containers' and its sandbox's.
namespace koord::hook {

/// Empty if the pod has no uid.
std::string cgroup_of(const Pod& pod, const host::CgroupLayout& layout);
/// The last name of a container's cgroup. Nothing if it has no id, or one that we cannot place.
std::optional<std::string> cgroup_name_of(const Container& container, const host::CgroupLayout& layout);
/// The only cgroup in the pod's that is no container's.
std::optional<std::string> find_sandbox(const Pod& pod, const TargetNode& target);

}  // namespace koord::hook
