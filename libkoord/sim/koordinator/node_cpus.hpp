#pragma once

#include "base/cpu_set.hpp"
#include "sim/cluster/catalog.hpp"

namespace koord::sim {

/// In the order of the words that name them.
enum class BindPolicy { unset, by_default, full_cores, spread, constrained_burst };

struct Cpu {
  int socket;
  /// Numbered across sockets.
  int core;
  int id;
  int numa_node;
};

/// What a Node and its NodeResourceTopology say about its CPUs.
struct NodeCpus {
  /// By core. Empty if the node reports no topology.
  std::vector<Cpu> cpus;
  int per_core = 1, per_numa_node = 0, per_socket = 0;
  /// For the kubelet, its pinned pods and the system.
  CpuSet reserved;
  /// What the node demands of every pod that requests cpu.
  BindPolicy policy = BindPolicy::unset;
  /// Whether the fullest NUMA node is preferred, if the node has its own say.
  std::optional<bool> packs;
  /// Where the node asks for these, which are not modelled.
  std::optional<Place> numa_policy, amplification;
};

struct CpuTable {
  explicit CpuTable(const Catalog& catalog);

  std::vector<NodeCpus> by_node;
  /// Those that have a say even about a pod that wants no cpuset.
  NodeSet demanding;
};

}  // namespace koord::sim
