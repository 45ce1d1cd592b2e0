#pragma once

#include <map>

#include "koordinator/annotation.hpp"
#include "koordinator/keys.hpp"
#include "kube/api/resources.hpp"

/// Koordinator's annotations on a pod. They follow numa_aware.go, device_share.go and resource.go in its
/// apis/extension. Read them with the functions of annotation.hpp.
namespace koord::koordinator {

enum class CpuBindPolicy { unset, by_default, full_pcpus, spread_by_pcpus, constrained_burst };
/// Absent or empty is `unset`.
CpuBindPolicy decode_cpu_bind_policy(const doc::Field& word);

/// What a pod would rather not share with other pods that have the same policy.
enum class CpuExclusivePolicy { none, pcpu_level, numa_node_level };

/// How a pod wants its CPUs to be picked.
struct ResourceSpec {
  static constexpr std::string_view key = annotation::resource_spec;

  CpuBindPolicy required = CpuBindPolicy::unset;
  CpuBindPolicy preferred = CpuBindPolicy::unset;
  CpuExclusivePolicy exclusive = CpuExclusivePolicy::none;

  static ResourceSpec decode(const doc::Field& root);
  std::string json() const;
  bool operator==(const ResourceSpec&) const = default;
};

/// The CPUs that koord-scheduler gave a pod.
struct ResourceStatus {
  static constexpr std::string_view key = annotation::resource_status;

  CpuSet cpus;
  /// All that are listed, if CPU is allocated on any of them.
  std::vector<int> numa_nodes;

  static ResourceStatus decode(const doc::Field& root);
  bool operator==(const ResourceStatus&) const = default;
};

/// A pod's part of one card.
struct GpuAllocation {
  int minor = 0;
  std::optional<std::int64_t> core;          // percent
  std::optional<std::int64_t> memory;        // bytes
  std::optional<std::int64_t> memory_ratio;  // percent
  std::string id;

  bool operator==(const GpuAllocation&) const = default;
};

/// The devices that koord-scheduler gave a pod. Only GPUs are read.
struct DeviceAllocations {
  static constexpr std::string_view key = annotation::device_allocated;

  std::vector<GpuAllocation> gpus;

  static DeviceAllocations decode(const doc::Field& root);
  std::string json() const;
  bool operator==(const DeviceAllocations&) const = default;
};

/// A container's batch resources, in millicores and bytes; 0 when absent or negative.
struct BatchResources {
  std::int64_t cpu_request = 0;
  std::int64_t cpu_limit = 0;
  std::int64_t memory_limit = 0;

  /// Nothing if neither list names a batch resource.
  static std::optional<BatchResources> of(const kube::ResourceList& requests, const kube::ResourceList& limits);
  bool operator==(const BatchResources&) const = default;
};

/// A copy of the containers' batch resources, which Koordinator's webhook makes for hooks that are not sent the spec.
struct ExtendedResourceSpec {
  static constexpr std::string_view key = annotation::extended_resource_spec;

  std::map<std::string, BatchResources, std::less<>> containers;

  static ExtendedResourceSpec decode(const doc::Field& root);
  bool operator==(const ExtendedResourceSpec&) const = default;
};

/// Takes the place of the NodeSLO's cpuQOS for one pod.
struct PodCpuQos {
  static constexpr std::string_view key = annotation::cpu_qos;

  bool enable = false;
  std::optional<int> group_identity;

  static PodCpuQos decode(const doc::Field& root);
  bool operator==(const PodCpuQos&) const = default;
};

/// A pod's limits in bytes a second. The annotation has them in bits.
struct PodNetworkQos {
  static constexpr std::string_view key = annotation::network_qos;

  std::int64_t ingress = 0;
  std::int64_t egress = 0;

  static PodNetworkQos decode(const doc::Field& root);
  bool operator==(const PodNetworkQos&) const = default;
};

}  // namespace koord::koordinator
