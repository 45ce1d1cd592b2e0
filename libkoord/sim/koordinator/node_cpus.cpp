// Follows Koordinator's pkg/scheduler/plugins/nodenumaresource/topology_options.go and cpu_topology.go.
#include "sim/koordinator/node_cpus.hpp"

#include <set>

#include "sim/koordinator/objects.hpp"

namespace koord::sim {
namespace {

constexpr std::string_view topology_kind = "NodeResourceTopology";

using koordinator::read_annotation;

void read_amplification(const kube::Meta& meta, std::string_view kind, NodeCpus& node) {
  const auto ratio = read_annotation<koordinator::AmplificationRatio>(meta, kind);
  if (ratio && ratio->cpu > 1)
    node.amplification = koordinator::annotation_place(meta, kind, koordinator::AmplificationRatio::key);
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
  read_amplification(meta, topology_kind, node);
  for (const doc::Field policy : meta.document.root()["topologyPolicies"].items()) {
    const std::string_view name = policy.string();
    if (name == "BestEffort" || name == "Restricted" || name == "SingleNUMANodePodLevel") {
      node.numa_policy = policy.place();
    }
  }
}

void read_node(const kube::Meta& meta, NodeCpus& node) {
  const std::string_view policy = meta.labels[koordinator::label::cpu_bind_policy];
  if (policy == "FullPCPUsOnly") node.policy = CpuBindPolicy::full_pcpus;
  if (policy == "SpreadByPCPUs") node.policy = CpuBindPolicy::spread_by_pcpus;
  const std::string_view strategy = meta.labels[koordinator::label::numa_allocate_strategy];
  if (!strategy.empty()) node.packs = strategy == "MostAllocated";
  if (!meta.labels[koordinator::label::numa_topology_policy].empty()) {
    node.numa_policy = meta.place("Node", "label " + std::string(koordinator::label::numa_topology_policy));
  }
  read_amplification(meta, "Node", node);
}

}  // namespace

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
    if (node.policy != CpuBindPolicy::unset || node.numa_policy || node.amplification) demanding.set(id);
  }
}

}  // namespace koord::sim
