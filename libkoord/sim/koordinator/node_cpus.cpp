// Follows Koordinator's pkg/scheduler/plugins/nodenumaresource/topology_options.go and cpu_topology.go.
#include "sim/koordinator/node_cpus.hpp"

#include <cmath>
#include <set>

#include "sim/koordinator/objects.hpp"

namespace koord::sim {
namespace {

constexpr std::string_view topology_kind = "NodeResourceTopology";

using koordinator::read_annotation;

/// Without the annotation, it is nothing.
std::optional<double> amplification_of(const kube::Meta& meta, std::string_view kind) {
  const auto ratio = read_annotation<koordinator::AmplificationRatio>(meta, kind);
  return ratio ? std::optional(std::max(1.0, ratio->cpu)) : std::nullopt;
}

/// A NodeResourceTopology that has a ratio of its own is amplified already.
void read_zones(const kube::Meta& meta, NodeCpus& node) {
  const std::optional<double> own_ratio = amplification_of(meta, topology_kind);
  node.amplification = own_ratio.value_or(node.amplification);
  node.zones = koordinator::decode_numa_zones(meta.document.root());
  for (const Cpu& cpu : node.cpus) {
    const auto zone = node.zones.find(cpu.numa_node);
    if (zone == node.zones.end() || !zone->second.contains("cpu") || !node.reserved.contains(cpu.id)) continue;
    zone->second["cpu"] = std::max<std::int64_t>(0, zone->second["cpu"] - 1000);
  }
  for (auto& [id, amounts] : node.zones) {
    if (!own_ratio && amounts.contains("cpu")) amounts["cpu"] = node.amplified(amounts["cpu"]);
  }
}

void read_topology(const kube::Meta& meta, NodeCpus& node) {
  if (const auto topology = read_annotation<koordinator::CpuTopology>(meta, topology_kind))
    node.set_topology(*topology);
  if (const auto kubelet = read_annotation<koordinator::CpuManagerPolicy>(meta, topology_kind)) {
    node.reserved |= kubelet->reserved;
    if (kubelet->full_pcpus_only) node.policy = CpuBindPolicy::full_pcpus;
  }
  if (const auto allocs = read_annotation<koordinator::PodCpuAllocs>(meta, topology_kind)) {
    node.reserved |= allocs->pinned_by_kubelet;
  }
  if (const auto reservation = read_annotation<koordinator::NodeReservation>(meta, topology_kind)) {
    node.reserved |= reservation->cpus;
  }
  const auto system = read_annotation<koordinator::SystemQosResource>(meta, topology_kind);
  if (system && system->exclusive) node.reserved |= system->cpus;
  read_zones(meta, node);
  if (node.numa_policy == koordinator::NumaPolicy::none)
    node.numa_policy = koordinator::kubelet_numa_policy(meta.document.root());
}

void read_node(const kube::Meta& meta, NodeCpus& node) {
  const std::string_view policy = meta.labels[koordinator::label::cpu_bind_policy];
  if (policy == "FullPCPUsOnly") node.policy = CpuBindPolicy::full_pcpus;
  if (policy == "SpreadByPCPUs") node.policy = CpuBindPolicy::spread_by_pcpus;
  const std::string_view strategy = meta.labels[koordinator::label::numa_allocate_strategy];
  if (!strategy.empty()) node.packs = strategy == "MostAllocated";
  node.numa_policy = koordinator::numa_policy_of(meta);
  node.amplification = amplification_of(meta, "Node").value_or(1);
}

}  // namespace

std::int64_t NodeCpus::amplified(std::int64_t millicores) const {
  if (amplification <= 1) return millicores;
  constexpr double beyond_any_node = 1e18;
  return static_cast<std::int64_t>(
      std::min(std::ceil(static_cast<double>(millicores) * amplification), beyond_any_node));
}

void NodeCpus::set_topology(const koordinator::CpuTopology& topology) {
  cpus.clear();
  for (const auto& cpu : topology.cpus) cpus.push_back({cpu.socket, cpu.core, cpu.id, cpu.node});
  if (cpus.empty()) return;
  std::ranges::sort(cpus, {}, [](const Cpu& cpu) { return std::tuple(cpu.socket, cpu.core, cpu.id); });
  std::map<std::pair<int, int>, int> cores;
  std::set<std::pair<int, int>> numa_nodes;
  std::set<int> sockets;
  for (Cpu& cpu : cpus) {
    cpu.core = cores.try_emplace({cpu.socket, cpu.core}, cores.size()).first->second;
    numa_nodes.emplace(cpu.socket, cpu.numa_node);
    sockets.insert(cpu.socket);
  }
  per_core = cpus.size() / cores.size();
  per_numa_node = cpus.size() / numa_nodes.size();
  per_socket = cpus.size() / sockets.size();
}

CpuTable::CpuTable(const Catalog& catalog) : by_node(catalog.node_count()), demanding(catalog.no_nodes()) {
  const auto& topologies = objects_of(catalog, topology_kind);
  for (NodeId id = 0; id < catalog.node_count(); ++id) {
    NodeCpus& node = by_node[id];
    read_node(catalog.node(id).meta, node);
    if (const kube::CustomObject* topology = topologies.find(catalog.node_name(id)))
      read_topology(topology->meta, node);
    if (node.policy != CpuBindPolicy::unset || node.numa_policy != koordinator::NumaPolicy::none ||
        node.amplification > 1)
      demanding.set(id);
  }
}

}  // namespace koord::sim
