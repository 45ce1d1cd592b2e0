#include "host/cpu_topology.hpp"

#include <fmt/core.h>

#include <map>
#include <tuple>

#include "base/text.hpp"
#include "host/root.hpp"

namespace koord::host {
namespace {

/// Some virtual machines have no such file, or -1 in it.
int read_id(const std::string& path, int fallback) {
  const std::optional<std::int64_t> id = parse_integer(trim(read_file(path).value_or("")));
  return id && *id >= 0 && *id <= INT32_MAX ? static_cast<int>(*id) : fallback;
}

/// The numbers of the entries named `prefix` and a number.
CpuSet numbered_entries(const std::string& directory, std::string_view prefix) {
  CpuSet numbers;
  for (const std::string& name : list_directory(directory).value_or(std::vector<std::string>())) {
    if (name.starts_with(prefix)) numbers |= CpuSet::parse(name.substr(prefix.size())).value_or(CpuSet());
  }
  return numbers;
}

std::optional<CpuSet> read_list(const std::string& path) {
  const Expected<std::string> text = read_file(path);
  return text ? CpuSet::parse(*text) : std::nullopt;
}

}  // namespace

Expected<std::vector<Cpu>> read_cpu_topology(const std::string& sys) {
  const std::string cpu_directory = sys + "/devices/system/cpu", node_directory = sys + "/devices/system/node";
  std::optional<CpuSet> online = read_list(cpu_directory + "/online");
  if (!online) online = numbered_entries(cpu_directory, "cpu");
  if (online->empty()) return system_error(cpu_directory + "/online", ENOENT);

  std::map<int, int> node_of;
  for (const int node : numbered_entries(node_directory, "node").members()) {
    const std::optional<CpuSet> cpus = read_list(fmt::format("{}/node{}/cpulist", node_directory, node));
    for (const int id : cpus.value_or(CpuSet()).members()) node_of[id] = node;
  }

  std::vector<Cpu> cpus;
  for (const int id : online->members()) {
    const std::string directory = fmt::format("{}/cpu{}", cpu_directory, id);
    if (!node_of.contains(id)) {
      const std::vector<int> links = numbered_entries(directory, "node").members();
      node_of[id] = links.empty() ? 0 : links.front();
    }
    cpus.push_back({.id = id,
                    .core = read_id(directory + "/topology/core_id", id),
                    .socket = read_id(directory + "/topology/physical_package_id", 0),
                    .node = node_of[id]});
  }
  return cpus;
}

CpuSet ids_of(const std::vector<Cpu>& cpus) {
  CpuSet ids;
  for (const Cpu& cpu : cpus) ids.add(cpu.id);
  return ids;
}

CpuSet take_by_topology(const std::vector<Cpu>& cpus, int count) {
  CpuSet taken;
  const auto take_whole = [&](auto group_of) {
    std::map<std::tuple<int, int, int, int>, CpuSet> groups;
    for (const Cpu& cpu : cpus) groups[group_of(cpu)].add(cpu.id);
    for (const auto& [key, group] : groups) {
      if ((taken | group).size() <= count) taken |= group;
    }
  };
  take_whole([](const Cpu& cpu) { return std::tuple(cpu.socket, 0, 0, 0); });
  take_whole([](const Cpu& cpu) { return std::tuple(cpu.socket, cpu.node, cpu.core, 0); });
  take_whole([](const Cpu& cpu) { return std::tuple(cpu.socket, cpu.node, cpu.core, cpu.id); });
  return taken;
}

}  // namespace koord::host
