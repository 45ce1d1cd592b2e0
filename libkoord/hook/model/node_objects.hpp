#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/cpu_set.hpp"
#include "host/cpu_topology.hpp"
#include "koordinator/node_annotations.hpp"

/// What the hooks read of a Node, a NodeResourceTopology and the kubelet's cpu_manager_state.
namespace koord::hook {

using koordinator::CpusByNumaNode;

struct NodeObject {
  std::optional<double> ratio;
  koordinator::SystemQosResource system;
  koordinator::NodeReservation reservation;
  int cpu_capacity = 0;

  bool operator==(const NodeObject&) const = default;
};

struct TopologyObject {
  std::optional<CpusByNumaNode> shared_pools;
  CpusByNumaNode be_pools;
  std::optional<koordinator::SystemQosResource> system;
  std::optional<bool> kubelet_is_static;
  std::vector<host::Cpu> cpus;

  bool operator==(const TopologyObject&) const = default;
};

struct CpuManagerState {
  bool is_static = false;
  /// What the kubelet gives to containers that it has not pinned. Empty if it does not say.
  CpuSet shared;
  std::map<std::string, CpuSet, std::less<>> cpus_by_pod_uid;
};

// Each throws a bad-input Error that names the field.
NodeObject read_node(const doc::Field& object);
TopologyObject decode_topology(const doc::Field& object);
/// Follows pkg/kubelet/cm/cpumanager/state/checkpoint.go.
CpuManagerState decode_cpu_manager_state(const doc::Field& root);

}  // namespace koord::hook
