#include "health/sources/owners.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "health/sources/node_view.hpp"

namespace koord::health {
namespace {

/// The kubelet names them NAMESPACE_NAME_UID: see BuildPodLogsDirectory in pkg/kubelet/kuberuntime/helpers.go.
PodNames pod_names_from_logs(const host::Root& root) {
  PodNames names;
  for (const std::string& entry :
       host::list_directory(root.path("/var/log/pods")).value_or(std::vector<std::string>())) {
    const std::vector<std::string_view> parts = split(entry, "_");
    if (parts.size() == 3) names[std::string(parts[2])] = fmt::format("{}/{}", parts[0], parts[1]);
  }
  return names;
}

/// With cgroup v1, a container may be in its pod's cgroup in one hierarchy, and in its runtime's in another.
std::string telling_cgroup(std::string_view lines) {
  std::string_view of_unit;
  for (const std::string_view line : split(lines, "\n")) {
    if (pod_uid_in(line)) return std::string(line);
    if (unit_in(line)) of_unit = line;
  }
  return std::string(of_unit);
}

}  // namespace

PodNames read_pod_names(NodeView& node) {
  PodNames names = if_quick<PodNames>(node, "pod logs", [root = node.root()] {
                     return pod_names_from_logs(root);
                   }).value_or(PodNames());
  if (!names.empty() || !node.has_allocation()) return names;
  const auto allocation = if_quick<Allocation>(node, "pod names", node.environment().read_allocation);
  for (const Allocation::Pod& pod : allocation.value_or(Allocation()).pods) names[pod.uid] = pod.name;
  return names;
}

std::optional<std::string> pod_uid_in(std::string_view cgroup) {
  // "pod1111-2222" with cgroupfs, and "kubepods-burstable-pod1111_2222.slice" with systemd.
  constexpr std::string_view mark = "pod";
  constexpr std::size_t shortest_uid = 32;  // a static pod's is a hash, without dashes
  for (std::string_view part : split(cgroup, "/")) {
    if (part.ends_with(".slice")) part = part.substr(0, part.rfind('.')).substr(part.rfind('-') + 1);
    if (!part.starts_with(mark) || part.size() < mark.size() + shortest_uid) continue;
    std::string uid(part.substr(mark.size()));
    std::ranges::replace(uid, '_', '-');
    return uid;
  }
  return std::nullopt;
}

std::optional<std::string_view> unit_in(std::string_view cgroup) {
  for (const std::string_view part : split(cgroup, "/")) {
    if (part.ends_with(".service") || part.ends_with(".scope")) return part;
  }
  return std::nullopt;
}

std::string pod_label(NodeView& node, const std::string& uid) {
  const PodNames& names = node.pod_names();
  const auto name = names.find(uid);
  return "pod " + (name != names.end() ? name->second : uid);
}

std::optional<std::string> owner_of_cgroup(NodeView& node, std::string_view cgroup) {
  if (const std::optional<std::string> uid = pod_uid_in(cgroup)) return pod_label(node, *uid);
  if (const std::optional<std::string_view> unit = unit_in(cgroup)) return fmt::format("unit {}", *unit);
  return std::nullopt;
}

CgroupsByTask read_cgroups(const NodeView& node, const std::vector<std::uint64_t>& tasks) {
  if (tasks.empty()) return {};
  // Each read waits for the kernel's cgroup_mutex.
  const auto read = [root = node.root(), tasks] {
    CgroupsByTask cgroups;
    for (const std::uint64_t task : tasks) {
      const Expected<std::string> lines = root.read(fmt::format("/proc/{}/cgroup", task));
      if (lines) cgroups[task] = telling_cgroup(*lines);
    }
    return cgroups;
  };
  const std::string key = fmt::format("cgroups of {} tasks from {}", tasks.size(), tasks.front());
  return if_quick<CgroupsByTask>(node, key, read).value_or(CgroupsByTask());
}

std::optional<std::string> owner_of_task(NodeView& node, std::uint64_t task) {
  return owner_of_cgroup(node, read_cgroups(node, {task})[task]);
}

std::string label_with_owner(NodeView& node, const Process& process) {
  const std::optional<std::string> owner = owner_of_task(node, process.pid);
  return owner ? process.label() + " in " + *owner : process.label();
}

std::map<std::string, std::uint64_t> sum_by_pod(const NodeView& node, const CountsByProcess& counts) {
  std::vector<std::uint64_t> pids;
  for (const auto& [process, count] : counts) pids.push_back(process->pid);
  CgroupsByTask cgroups = read_cgroups(node, pids);
  std::map<std::string, std::uint64_t> sums;
  for (const auto& [process, count] : counts) {
    if (const std::optional<std::string> uid = pod_uid_in(cgroups[process->pid])) sums[*uid] += count;
  }
  return sums;
}

std::string name_top_processes(NodeView& node, const CountsByProcess& counts, bool names_owners,
                               std::string_view prefix) {
  std::vector<std::pair<const Process*, std::uint64_t>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, [](const auto& a, const auto& b) { return a.second > b.second; });
  std::vector<std::pair<std::string, std::uint64_t>> labelled;
  for (const auto& [process, count] : ranked) {
    const bool gets_owner = names_owners && labelled.size() < most_named;
    labelled.emplace_back(std::string(prefix) + (gets_owner ? label_with_owner(node, *process) : process->label()),
                          count);
  }
  return name_the_most(std::move(labelled));
}

}  // namespace koord::health
