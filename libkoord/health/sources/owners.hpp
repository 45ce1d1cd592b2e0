#pragma once

#include <map>

#include "health/sources/processes.hpp"

/// Whose a process is: that of a pod, or of a systemd unit. Its cgroup tells.
namespace koord::health {

/// "namespace/name" by uid.
using PodNames = std::map<std::string, std::string>;

/// From the kubelet's log directories, which need no API server, and from the pods that the user gave.
PodNames read_pod_names(NodeView& node);

/// The uid in the path of a pod's cgroup, or of one below it, with either of the kubelet's drivers.
std::optional<std::string> pod_uid_in(std::string_view cgroup);

/// "pod shop/web", "unit sshd.service", or nothing.
std::optional<std::string> owner_of_cgroup(NodeView& node, std::string_view cgroup);

/// "nginx (pid 812) in pod shop/web", or the plain label if the owner is not found quickly.
std::string label_with_owner(NodeView& node, const Process& process);

/// As name_the_most(), with `prefix` before each label. With `names_owners`, those that are named get their owners.
std::string name_top_processes(NodeView& node, const std::map<const Process*, std::uint64_t>& counts, bool names_owners,
                               std::string_view prefix = "");

}  // namespace koord::health
