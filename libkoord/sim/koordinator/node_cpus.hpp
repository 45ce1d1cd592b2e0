#pragma once

#include "koordinator/node_annotations.hpp"
#include "koordinator/numa.hpp"
#include "koordinator/pod_annotations.hpp"
#include "sim/cluster/catalog.hpp"

namespace koord::sim {

using koordinator::CpuBindPolicy;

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
  CpuBindPolicy policy = CpuBindPolicy::unset;
  /// Whether the fullest NUMA node is preferred. Absent unless the node has a label for that.
  std::optional<bool> packs;
  koordinator::NumaPolicy numa_policy = koordinator::NumaPolicy::none;
  /// What pods can have of each NUMA node. Their cpu is amplified, and without the reserved CPUs.
  koordinator::AmountsByNumaNode zones;
  /// How many CPUs the node's allocatable shows for each that it has.
  double amplification = 1;

  /// What so many millicores in cpusets count for.
  std::int64_t amplified(std::int64_t millicores) const;

  /// Sets `cpus` and the three counts.
  void set_topology(const koordinator::CpuTopology& topology);
};

struct CpuTable {
  explicit CpuTable(const Catalog& catalog);

  std::vector<NodeCpus> by_node;
  /// The nodes whose own policies apply even to a pod that wants no cpuset.
  NodeSet demanding;
};

}  // namespace koord::sim
