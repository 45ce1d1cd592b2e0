#include "sim/koordinator/node_cpus.hpp"

#include <set>

#include "sim/koordinator/objects.hpp"

namespace koord::sim {
namespace {

constexpr std::string_view topology_kind = "NodeResourceTopology";

void decode_cpu_details(const doc::Field& root, NodeCpus& node) {
  CpuSet listed;
  for (const doc::Field entry : root["detail"].items()) {
    const auto number = [&](std::string_view key) {
      return static_cast<int>(entry[key].integer_in(0, CpuSet::limit - 1, 0));
    };
    if (listed.contains(number("id"))) entry["id"].fail("is listed twice");
    listed.add(number("id"));
    node.cpus.push_back({number("socket"), number("core"), number("id"), number("node")});
  }
  if (node.cpus.empty()) return;
  std::ranges::sort(node.cpus, {}, [](const Cpu& cpu) { return std::tuple(cpu.socket, cpu.core, cpu.id); });
  std::map<std::pair<int, int>, int> cores;
  std::set<std::pair<int, int>> numa_nodes;
  std::set<int> sockets;
  for (Cpu& cpu : node.cpus) {
    cpu.core = cores.try_emplace({cpu.socket, cpu.core}, cores.size()).first->second;
    numa_nodes.emplace(cpu.socket, cpu.numa_node);
    sockets.insert(cpu.socket);
  }
  node.per_core = node.cpus.size() / cores.size();
  node.per_numa_node = node.cpus.size() / numa_nodes.size();
  node.per_socket = node.cpus.size() / sockets.size();
}

void read_amplification(const kube::Meta& meta, std::string_view kind, NodeCpus& node) {
  constexpr std::string_view key = "node.koordinator.sh/resource-amplification-ratio";
  read_annotation(meta, kind, key, [&](const doc::Field& ratios) {
    if (ratios["cpu"].real(1) > 1) node.amplification = annotation_place(meta, kind, key);
  });
}

void read_topology(const kube::Meta& meta, NodeCpus& node) {
  const auto read = [&](std::string_view key, const auto& reader) {
    read_annotation(meta, topology_kind, key, reader);
  };
  read("node.koordinator.sh/cpu-topology", [&](const doc::Field& root) { decode_cpu_details(root, node); });
  read("kubelet.koordinator.sh/cpu-manager-policy", [&](const doc::Field& kubelet) {
    node.reserved |= decode_cpu_list(kubelet["reservedCPUs"]);
    if (kubelet["policy"].string("") == "static" && kubelet["options"]["full-pcpus-only"].string("") == "true") {
      node.policy = BindPolicy::full_cores;
    }
  });
  read("node.koordinator.sh/pod-cpu-allocs", [&](const doc::Field& pods) {
    for (const doc::Field pod : pods.items()) {
      if (pod["managedByKubelet"].boolean(false) && !pod["uid"].string("").empty()) {
        node.reserved |= decode_cpu_list(pod["cpuset"]);
      }
    }
  });
  read("node.koordinator.sh/reservation",
       [&](const doc::Field& reservation) { node.reserved |= decode_cpu_list(reservation["reservedCPUs"]); });
  read("node.koordinator.sh/system-qos-resource", [&](const doc::Field& system) {
    if (system["cpusetExclusive"].boolean(true)) node.reserved |= decode_cpu_list(system["cpuset"]);
  });
  read_amplification(meta, topology_kind, node);
  for (const doc::Field policy : meta.document.root()["topologyPolicies"].items()) {
    const std::string_view name = policy.string();
    if (name == "BestEffort" || name == "Restricted" || name == "SingleNUMANodePodLevel") {
      node.numa_policy = policy.place();
    }
  }
}

void read_node_marks(const kube::Meta& meta, NodeCpus& node) {
  const std::string_view policy = meta.labels["node.koordinator.sh/cpu-bind-policy"];
  if (policy == "FullPCPUsOnly") node.policy = BindPolicy::full_cores;
  if (policy == "SpreadByPCPUs") node.policy = BindPolicy::spread;
  const std::string_view strategy = meta.labels["node.koordinator.sh/numa-allocate-strategy"];
  if (!strategy.empty()) node.packs = strategy == "MostAllocated";
  if (!meta.labels["node.koordinator.sh/numa-topology-policy"].empty()) {
    node.numa_policy = meta.place("Node", "label node.koordinator.sh/numa-topology-policy");
  }
  read_amplification(meta, "Node", node);
}

}  // namespace

CpuTable::CpuTable(const Catalog& catalog) : by_node(catalog.node_count()), demanding(catalog.no_nodes()) {
  const auto& topologies = objects_of(catalog, topology_kind);
  for (NodeId id = 0; id < catalog.node_count(); ++id) {
    NodeCpus& node = by_node[id];
    read_node_marks(catalog.node(id).meta, node);
    if (const kube::CustomObject* topology = topologies.find(catalog.node_name(id)))
      read_topology(topology->meta, node);
    if (node.policy != BindPolicy::unset || node.numa_policy || node.amplification) demanding.set(id);
  }
}

}  // namespace koord::sim
