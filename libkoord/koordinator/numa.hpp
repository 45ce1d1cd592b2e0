#pragma once

#include "koordinator/annotation.hpp"
#include "koordinator/keys.hpp"

/// NUMA topology policies, and what a pod has under one. Follows Koordinator's apis/extension/numa_aware.go.
namespace koord::koordinator {

enum class NumaPolicy { none, best_effort, restricted, single_numa_node };

/// From a node's label. Any other word is bad input.
NumaPolicy numa_policy_of(const kube::Meta& node);
/// The kubelet's, from a NodeResourceTopology.
NumaPolicy kubelet_numa_policy(const doc::Field& topology);

/// What a pod asks for.
struct NumaTopologySpec {
  static constexpr std::string_view key = annotation::numa_topology_spec;

  NumaPolicy policy = NumaPolicy::none;
  /// It keeps cpusets that span NUMA nodes apart from those that are within one.
  bool is_exclusive = false;

  static NumaTopologySpec decode(const doc::Field& root);
};

using AmountsByNumaNode = std::map<int, NamedAmounts>;

/// The allocatable amounts of a NodeResourceTopology's zones.
AmountsByNumaNode decode_numa_zones(const doc::Field& topology);

/// The annotation that ResourceStatus reads, as koord-scheduler needs it.
struct NumaAllocation {
  static constexpr std::string_view key = annotation::resource_status;

  CpuSet cpus;
  AmountsByNumaNode by_numa_node;

  static NumaAllocation decode(const doc::Field& root);
  std::string json() const;
  bool empty() const { return cpus.empty() && by_numa_node.empty(); }
};

}  // namespace koord::koordinator
