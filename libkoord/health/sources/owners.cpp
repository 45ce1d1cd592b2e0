#include "health/sources/owners.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "health/sources/node_view.hpp"

namespace koord::health {
namespace {

/// A name is not worth the finding that it goes with, and each of these reads can block on a sick node.
template <typename T>
std::optional<T> if_quick(const NodeView& node, std::string key, std::function<T()> read) {
  const auto result = std::make_shared<std::optional<T>>();
  const auto call = [result, read = std::move(read)] {
    try {
      *result = read();
    } catch (const std::exception&) {
      return;
    }
  };
  const Deadline deadline = node.end_of_wait(node.environment().timeout / 8);
  if (run_until_deadline({{std::move(key), call}}, deadline)[0] != CallState::finished) return std::nullopt;
  return std::move(*result);
}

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

std::optional<std::string> owner_of_cgroup(NodeView& node, std::string_view cgroup) {
  if (const std::optional<std::string> uid = pod_uid_in(cgroup)) {
    const PodNames& names = node.pod_names();
    const auto name = names.find(*uid);
    return "pod " + (name != names.end() ? name->second : *uid);
  }
  for (const std::string_view part : split(cgroup, "/")) {
    if (part.ends_with(".service")) return fmt::format("unit {}", part);
  }
  return std::nullopt;
}

std::string label_with_owner(NodeView& node, const Process& process) {
  const std::string path = node.root().path(fmt::format("/proc/{}/cgroup", process.pid));
  // This waits for the kernel's cgroup_mutex.
  const std::string lines =
      if_quick<std::string>(node, path, [path] { return host::read_file(path).value_or(""); }).value_or("");
  // With cgroup v1, a container may be in its pod's cgroup in one hierarchy, and in its runtime's in another.
  std::vector<std::string_view> cgroups = split(lines, "\n");
  std::ranges::stable_partition(cgroups, [](std::string_view line) { return pod_uid_in(line).has_value(); });
  for (const std::string_view cgroup : cgroups) {
    if (const auto owner = owner_of_cgroup(node, cgroup)) return process.label() + " in " + *owner;
  }
  return process.label();
}

std::string name_top_processes(NodeView& node, const std::map<const Process*, std::uint64_t>& counts, bool names_owners,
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
