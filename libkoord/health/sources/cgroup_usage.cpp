// The files are those of Documentation/admin-guide/cgroup-v2.rst, and of cgroup-v1/ beside it.

#include "health/sources/cgroup_usage.hpp"

#include <algorithm>
#include <thread>

#include "base/quantity.hpp"
#include "health/sources/node_view.hpp"
#include "host/system_stats.hpp"

namespace koord::health {
namespace {

/// By the path of a pod's or a unit's cgroup.
using UsageByCgroup = std::map<std::string, std::uint64_t>;

struct CgroupFigure {
  const char* v1_controller;
  std::uint64_t (*read)(const std::string& directory, bool is_v2);
};

std::uint64_t read_cgroup_counter(const std::string& path) {
  return host::parse_single_counter(host::read_file(path).value_or("")).value_or(0);
}

std::uint64_t read_task_count(const std::string& directory, bool /*is_v2*/) {
  return read_cgroup_counter(directory + "/pids.current");
}

/// What the kernel cannot drop: processes' own memory, and files in memory.
std::uint64_t read_held_bytes(const std::string& directory, bool is_v2) {
  const std::string stat = host::read_file(directory + "/memory.stat").value_or("");
  return host::find_counter(stat, is_v2 ? "anon" : "total_rss").value_or(0) +
         host::find_counter(stat, is_v2 ? "shmem" : "total_shmem").value_or(0);
}

std::uint64_t read_cpu_microseconds(const std::string& directory, bool is_v2) {
  if (!is_v2) return read_cgroup_counter(directory + "/cpuacct.usage") / 1000;
  return host::find_counter(host::read_file(directory + "/cpu.stat").value_or(""), "usage_usec").value_or(0);
}

void find_owned_cgroups(const std::string& top, const std::string& cgroup, int levels_left,
                        std::vector<std::string>& found) {
  for (const std::string& name :
       host::list_directory(top + cgroup, host::Entries::directories).value_or(std::vector<std::string>())) {
    const std::string child = cgroup + "/" + name;
    if (pod_uid_in(child) || unit_in(child)) {
      found.push_back(child);
    } else if (levels_left > 1) {
      find_owned_cgroups(top, child, levels_left - 1, found);
    }
  }
}

UsageByCgroup read_cgroup_usage(NodeView& node, CgroupFigure figure) {
  const auto read = [root = node.root(), figure] {
    // kubelet.slice/kubelet-kubepods.slice/kubelet-kubepods-burstable.slice/POD is the deepest in use.
    constexpr int most_levels = 4;
    const bool is_v2 = root.exists("/sys/fs/cgroup/cgroup.controllers");
    const std::string top = root.path(is_v2 ? "/sys/fs/cgroup" : std::string("/sys/fs/cgroup/") + figure.v1_controller);
    std::vector<std::string> cgroups;
    find_owned_cgroups(top, "", most_levels, cgroups);
    UsageByCgroup usage;
    for (const std::string& cgroup : cgroups) usage[cgroup] = figure.read(top + cgroup, is_v2);
    return usage;
  };
  const std::string key = std::string("usage of ") + figure.v1_controller;
  return read_if_quick<UsageByCgroup>(node, key, read).value_or(UsageByCgroup());
}

/// Null if none uses any.
const UsageByCgroup::value_type* largest_user(const UsageByCgroup& usage) {
  const auto largest = std::ranges::max_element(usage, {}, &UsageByCgroup::value_type::second);
  return largest == usage.end() || largest->second == 0 ? nullptr : &*largest;
}

}  // namespace

std::string name_owners_of_tasks(NodeView& node) {
  std::vector<std::pair<std::string, std::uint64_t>> counts;
  for (const auto& [cgroup, tasks] : read_cgroup_usage(node, {"pids", read_task_count})) {
    if (tasks > 0) counts.emplace_back(owner_of_cgroup(node, cgroup).value(), tasks);
  }
  return counts.empty() ? "" : "; " + name_the_most(std::move(counts));
}

std::string name_owner_of_memory(NodeView& node) {
  const UsageByCgroup usage = read_cgroup_usage(node, {"memory", read_held_bytes});
  const auto* largest = largest_user(usage);
  if (largest == nullptr) return "";
  return fmt::format("; {} holds the most, {}", owner_of_cgroup(node, largest->first).value(),
                     approximate_bytes(static_cast<std::int64_t>(largest->second)));
}

std::string name_owner_of_cpu_time(NodeView& node) {
  constexpr CgroupFigure cpu_time = {"cpuacct", read_cpu_microseconds};
  const Deadline began = Clock::now();
  const UsageByCgroup before = read_cgroup_usage(node, cpu_time);
  if (before.empty()) return "";
  std::this_thread::sleep_until(node.end_of_wait(std::chrono::milliseconds(100)));
  const std::chrono::duration<double, std::micro> span = Clock::now() - began;
  UsageByCgroup rises;
  for (const auto& [cgroup, used] : read_cgroup_usage(node, cpu_time)) {
    const auto earlier = before.find(cgroup);
    if (earlier != before.end() && used > earlier->second) rises[cgroup] = used - earlier->second;
  }
  const auto* largest = largest_user(rises);
  if (largest == nullptr) return "";
  return fmt::format("; {} is the busiest, on {} CPUs", owner_of_cgroup(node, largest->first).value(),
                     number_text(static_cast<double>(largest->second) / span.count()));
}

}  // namespace koord::health
