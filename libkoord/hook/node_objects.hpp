#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/cpu_set.hpp"
#include "host/cpu_topology.hpp"

namespace koord::doc {
class Field;
}

/// What the hooks read of a Node, a NodeResourceTopology and the kubelet's cpu_manager_state.
namespace koord::hook {

struct SystemCpus {
  CpuSet cpus;
  bool exclusive = true;

  bool operator==(const SystemCpus&) const = default;
};

struct NodeObject {
  std::optional<double> ratio;
  SystemCpus system;
  CpuSet reserved;
  int reserved_count = 0;  // to be picked by topology, if `reserved` is empty
  int cpu_capacity = 0;

  bool operator==(const NodeObject&) const = default;
};

using CpusByNumaNode = std::map<int, CpuSet>;

struct TopologyObject {
  std::optional<CpusByNumaNode> shared_pools;
  CpusByNumaNode be_pools;
  std::optional<SystemCpus> system;
  std::optional<bool> kubelet_is_static;
  std::vector<host::Cpu> cpus;

  bool operator==(const TopologyObject&) const = default;
};

struct CpuManagerState {
  bool is_static = false;
  std::map<std::string, CpuSet, std::less<>> cpus_by_pod_uid;
};

NodeObject decode_node(const doc::Field& object);
TopologyObject decode_topology(const doc::Field& object);
CpuManagerState decode_cpu_manager_state(const doc::Field& root);

}  // namespace koord::hook
