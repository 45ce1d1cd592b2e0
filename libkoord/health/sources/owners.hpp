#pragma once

#include <map>

#include "health/sources/processes.hpp"
#include "host/root.hpp"

/// Whose a process is: that of a pod, or of a systemd unit. Its cgroup tells.
namespace koord::health {

/// "namespace/name" by uid.
using PodNames = std::map<std::string, std::string>;

/// From the kubelet's log directories, which need no API server, and from the pods that the user gave.
PodNames read_pod_names(NodeView& node);

/// The uid in the path of a pod's cgroup, or of one below it, with either of the kubelet's drivers.
std::optional<std::string> pod_uid_in(std::string_view cgroup);

/// The service or scope in the path of a cgroup.
std::optional<std::string_view> unit_in(std::string_view cgroup);

/// Whether the pod or unit that uses the most of something has so much of the total that a finding should name it.
inline bool is_to_blame(double used, double total) {
  constexpr double least_share = 0.05;
  return used > least_share * total;
}

/// "pod shop/web", or with the uid if the name is not known.
std::string pod_label(NodeView& node, const std::string& uid);

/// "pod shop/web", "unit sshd.service", or nothing.
std::optional<std::string> owner_of_cgroup(NodeView& node, std::string_view cgroup);
std::optional<std::string> owner_of_task(NodeView& node, std::uint64_t task);

/// The cgroup that tells the owner of a process or thread, or an empty text if it has none. Nothing if the task has
/// gone. It waits for the kernel's cgroup_mutex, which on a sick node may be for ever.
std::optional<std::string> read_owning_cgroup(const host::Root& root, std::uint64_t task);

using CountsByProcess = std::map<const Process*, std::uint64_t>;

/// By uid. Processes outside pods are left out.
std::map<std::string, std::uint64_t> sum_by_pod(const NodeView& node, const CountsByProcess& counts);

/// "nginx (pid 812) in pod shop/web", or the plain label if the owner is not found quickly.
std::string label_with_owner(NodeView& node, const Process& process);

/// As name_the_most(), with `prefix` before each label. With `names_owners`, those that are named get their owners.
std::string name_top_processes(NodeView& node, const CountsByProcess& counts, bool names_owners,
                               std::string_view prefix = "");

}  // namespace koord::health
