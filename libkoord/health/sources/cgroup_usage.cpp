// The files are those of Documentation/admin-guide/cgroup-v2.rst, and of cgroup-v1/ beside it.

#include "health/sources/cgroup_usage.hpp"

#include <algorithm>
#include <thread>

#include "base/quantity.hpp"
#include "health/sources/node_view.hpp"
#include "host/proc_text.hpp"
#include "host/system_stats.hpp"

namespace koord::health {
namespace {

/// By the path of a pod's or a unit's cgroup.
using UsageByCgroup = std::map<std::string, std::uint64_t>;

struct CgroupUsage {
  UsageByCgroup owners;
  /// That of the root cgroup, or 0 if it does not show the figure.
  std::uint64_t total = 0;
};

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

/// Those read and those written.
std::uint64_t read_io_bytes(const std::string& directory, bool is_v2) {
  const std::string file = is_v2 ? "/io.stat" : "/blkio.throttle.io_service_bytes_recursive";
  const std::string devices = host::read_file(directory + file).value_or("");
  if (!is_v2) return host::find_counter(devices, "Total").value_or(0);
  std::uint64_t bytes = 0;
  host::Words words(devices);  // "8:0 rbytes=1 wbytes=2 rios=3 ...", for each device
  for (std::string_view word = words.next(); !word.empty(); word = words.next()) {
    if (!word.starts_with("rbytes=") && !word.starts_with("wbytes=")) continue;
    bytes += host::parse_counter(word.substr(word.find('=') + 1)).value_or(0);
  }
  return bytes;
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

CgroupUsage read_cgroup_usage(NodeView& node, CgroupFigure figure) {
  const auto read = [root = node.root(), figure] {
    // kubelet.slice/kubelet-kubepods.slice/kubelet-kubepods-burstable.slice/POD is the deepest in use.
    constexpr int most_levels = 4;
    const bool is_v2 = root.exists("/sys/fs/cgroup/cgroup.controllers");
    const std::string top = root.path(is_v2 ? "/sys/fs/cgroup" : std::string("/sys/fs/cgroup/") + figure.v1_controller);
    std::vector<std::string> cgroups;
    find_owned_cgroups(top, "", most_levels, cgroups);
    CgroupUsage usage{.total = figure.read(top, is_v2)};
    for (const std::string& cgroup : cgroups) usage.owners[cgroup] = figure.read(top + cgroup, is_v2);
    return usage;
  };
  const std::string key = std::string("usage of ") + figure.v1_controller;
  return read_if_quick<CgroupUsage>(node, key, read).value_or(CgroupUsage());
}

/// Null if none uses enough to be blamed.
const UsageByCgroup::value_type* largest_user(const CgroupUsage& usage) {
  const auto largest = std::ranges::max_element(usage.owners, {}, &UsageByCgroup::value_type::second);
  return largest != usage.owners.end() && is_to_blame(largest->second, usage.total) ? &*largest : nullptr;
}

struct FastestRise {
  std::string owner;
  double per_second = 0;
};

/// Of a counter, between two samples. Nothing if none is to blame for its rise.
std::optional<FastestRise> find_fastest_rise(NodeView& node, CgroupFigure counter) {
  const Deadline began = Clock::now();
  const CgroupUsage before = read_cgroup_usage(node, counter);
  if (before.owners.empty()) return std::nullopt;
  std::this_thread::sleep_until(node.end_of_wait(std::chrono::milliseconds(100)));
  const std::chrono::duration<double> span = Clock::now() - began;
  const CgroupUsage after = read_cgroup_usage(node, counter);
  CgroupUsage rises{.total = after.total - std::min(after.total, before.total)};
  for (const auto& [cgroup, used] : after.owners) {
    const auto earlier = before.owners.find(cgroup);
    if (earlier != before.owners.end() && used > earlier->second) rises.owners[cgroup] = used - earlier->second;
  }
  const auto* largest = largest_user(rises);
  if (largest == nullptr) return std::nullopt;
  return FastestRise{owner_of_cgroup(node, largest->first).value(),
                     static_cast<double>(largest->second) / span.count()};
}

}  // namespace

std::string name_owners_of_tasks(NodeView& node) {
  std::vector<std::pair<std::string, std::uint64_t>> counts;
  for (const auto& [cgroup, tasks] : read_cgroup_usage(node, {"pids", read_task_count}).owners) {
    if (tasks > 0) counts.emplace_back(owner_of_cgroup(node, cgroup).value(), tasks);
  }
  return counts.empty() ? "" : "; " + name_the_most(std::move(counts));
}

std::string name_owner_of_memory(NodeView& node) {
  const CgroupUsage usage = read_cgroup_usage(node, {"memory", read_held_bytes});
  const auto* largest = largest_user(usage);
  if (largest == nullptr) return "";
  return fmt::format("; {} holds the most, {}", owner_of_cgroup(node, largest->first).value(),
                     approximate_bytes(static_cast<std::int64_t>(largest->second)));
}

std::string name_owner_of_cpu_time(NodeView& node) {
  const std::optional<FastestRise> busiest = find_fastest_rise(node, {"cpuacct", read_cpu_microseconds});
  if (!busiest) return "";
  return fmt::format("; {} is the busiest, on {} CPUs", busiest->owner, number_text(busiest->per_second / 1e6));
}

std::string name_owner_of_io(NodeView& node) {
  const std::optional<FastestRise> busiest = find_fastest_rise(node, {"blkio", read_io_bytes});
  return busiest ? fmt::format("; {} reads and writes the most", busiest->owner) : "";
}

}  // namespace koord::health
