#include "health/sources/owners.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "health/sources/node_view.hpp"
#include "host/pod_logs.hpp"

namespace koord::health {
namespace {

PodNames pod_names_from_logs(const host::Root& root) {
  PodNames names;
  for (const host::LoggingPod& pod : host::list_pods_with_logs(root.path(host::pod_logs_directory))) {
    names[pod.uid] = pod.ns + "/" + pod.name;
  }
  return names;
}

using CgroupsByTask = std::map<std::uint64_t, std::string>;

/// Tasks that have gone are left out, and so are all if the files cannot be read in time.
CgroupsByTask read_owning_cgroups(const NodeView& node, const std::vector<std::uint64_t>& tasks,
                                  std::optional<Duration> longest_wait = std::nullopt) {
  if (tasks.empty()) return {};
  const auto read = [root = node.root(), tasks] {
    CgroupsByTask cgroups;
    for (const std::uint64_t task : tasks) {
      if (std::optional<std::string> cgroup = read_owning_cgroup(root, task)) cgroups[task] = *std::move(cgroup);
    }
    return cgroups;
  };
  const std::string key = fmt::format("cgroups of {} tasks from {}", tasks.size(), tasks.front());
  return read_if_quick<CgroupsByTask>(node, key, read, longest_wait).value_or(CgroupsByTask());
}

}  // namespace

PodNames read_pod_names(NodeView& node) {
  const auto from_logs = [root = node.root()] { return pod_names_from_logs(root); };
  PodNames names = read_if_quick<PodNames>(node, "pod logs", from_logs).value_or(PodNames());
  if (!names.empty() || !node.has_allocation()) return names;
  const auto allocation = read_if_quick<Allocation>(node, "pod names", node.environment().read_allocation);
  for (const Allocation::Pod& pod : allocation.value_or(Allocation()).pods) names[pod.uid] = pod.name;
  return names;
}

std::optional<std::string> pod_uid_in(std::string_view cgroup) {
  // "pod1111-2222" with cgroupfs, and "kubepods-burstable-pod1111_2222.slice" with systemd.
  constexpr std::string_view mark = "pod";
  constexpr std::size_t shortest_uid = 32;  // a static pod's is a hash, without dashes
  for (std::string_view part : split(cgroup, "/")) {
    // A runtime whose driver is not the kubelet's makes one cgroup of "SLICE:cri-containerd:ID".
    part = part.substr(0, part.find(':'));
    if (part.ends_with(".slice")) part = part.substr(0, part.rfind('.')).substr(part.rfind('-') + 1);
    if (!part.starts_with(mark) || part.size() < mark.size() + shortest_uid || unit_in(part)) continue;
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

std::optional<std::string> read_owning_cgroup(const host::Root& root, std::uint64_t task) {
  const Expected<std::string> lines = root.read(fmt::format("/proc/{}/cgroup", task));
  if (!lines) return std::nullopt;
  // With cgroup v1, a container may be in its pod's cgroup in one hierarchy, and in its runtime's in another.
  std::string_view of_unit;
  for (const std::string_view line : split(*lines, "\n")) {
    if (pod_uid_in(line)) return std::string(line);
    if (unit_in(line)) of_unit = line;
  }
  return std::string(of_unit);
}

std::optional<std::string> owner_of_task(NodeView& node, std::uint64_t task) {
  return owner_of_cgroup(node, read_owning_cgroups(node, {task})[task]);
}

std::string label_with_owner(NodeView& node, const Process& process) {
  const std::optional<std::string> owner = owner_of_task(node, process.pid);
  return owner ? process.label() + " in " + *owner : process.label();
}

std::map<std::string, std::uint64_t> sum_by_pod(const NodeView& node, const CountsByProcess& counts) {
  std::vector<std::uint64_t> pids;
  for (const auto& [process, count] : counts) pids.push_back(process->pid);
  // The verdict depends on this, so it is worth a longer wait than a name is.
  CgroupsByTask cgroups = read_owning_cgroups(node, pids, node.environment().timeout / 2);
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
