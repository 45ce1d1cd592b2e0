#pragma once

#include <map>

#include "host/cpu_topology.hpp"
#include "koordinator/annotation.hpp"
#include "koordinator/keys.hpp"

/// Koordinator's annotations on a Node and on its NodeResourceTopology. They follow numa_aware.go, node_reservation.go,
/// system_qos.go and node_resource_amplification.go in its apis/extension. Read them with the functions of
/// annotation.hpp.
namespace koord::koordinator {

struct CpuTopology {
  static constexpr std::string_view key = annotation::cpu_topology;

  /// In the order written. No id comes twice.
  std::vector<host::Cpu> cpus;

  static CpuTopology decode(const doc::Field& root);
};

using CpusByNumaNode = std::map<int, CpuSet>;

/// The CPUs that pods without CPUs of their own share.
struct CpuSharedPools {
  static constexpr std::string_view key = annotation::cpu_shared_pools;

  CpusByNumaNode pools;

  static CpuSharedPools decode(const doc::Field& root);
};

/// The same for BE pods.
struct BeCpuSharedPools {
  static constexpr std::string_view key = annotation::be_cpu_shared_pools;

  CpusByNumaNode pools;

  static BeCpuSharedPools decode(const doc::Field& root) { return {CpuSharedPools::decode(root).pools}; }
};

struct PodCpuAllocs {
  static constexpr std::string_view key = annotation::pod_cpu_allocs;

  /// Those that the kubelet's static policy has given to pods.
  CpuSet pinned_by_kubelet;

  static PodCpuAllocs decode(const doc::Field& root);
};

/// What is set aside for processes outside Kubernetes.
struct NodeReservation {
  static constexpr std::string_view key = annotation::node_reservation;

  CpuSet cpus;
  /// How many CPUs to pick by topology, if `cpus` is empty.
  int cpu_count = 0;
  /// koord-scheduler subtracts it from the node's allocatable.
  bool lowers_allocatable = false;
  /// Of cpu, which is the count of `cpus` if there are any, and of memory.
  std::int64_t millicores = 0, bytes = 0;

  static NodeReservation decode(const doc::Field& root);
  bool operator==(const NodeReservation&) const = default;
};

/// What other schedulers, such as YARN, have taken of the node's batch resources.
struct ThirdPartyAllocations {
  static constexpr std::string_view key = annotation::third_party_allocations;

  __int128 batch_millicores = 0, batch_bytes = 0;

  static ThirdPartyAllocations decode(const doc::Field& root);
};

/// The CPUs of pods in the QoS class SYSTEM.
struct SystemQosResource {
  static constexpr std::string_view key = annotation::system_qos_resource;

  CpuSet cpus;
  bool exclusive = true;

  static SystemQosResource decode(const doc::Field& root);
  bool operator==(const SystemQosResource&) const = default;
};

/// The kubelet's CPU manager, as koordlet reports it.
struct CpuManagerPolicy {
  static constexpr std::string_view key = annotation::cpu_manager_policy;

  bool is_static = false;
  bool full_pcpus_only = false;
  CpuSet reserved;

  static CpuManagerPolicy decode(const doc::Field& root);
};

struct AmplificationRatio {
  static constexpr std::string_view key = annotation::amplification_ratio;

  double cpu = 1;

  static AmplificationRatio decode(const doc::Field& root) { return {root["cpu"].real(1)}; }
};

/// The node's allocatable before amplification.
struct RawAllocatable {
  static constexpr std::string_view key = annotation::raw_allocatable;

  std::optional<std::int64_t> cpu;     // millicores
  std::optional<std::int64_t> memory;  // bytes

  static RawAllocatable decode(const doc::Field& root) {
    return {decode_amount(root, "cpu"), decode_amount(root, "memory")};
  }
};

/// The value of annotation::cpu_normalization_ratio, which is no JSON. Nothing unless it is a number above 0.
std::optional<double> parse_cpu_normalization_ratio(std::string_view text);

}  // namespace koord::koordinator
