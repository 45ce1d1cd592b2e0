#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/cpu_set.hpp"
#include "base/error.hpp"
#include "host/cgroup_layout.hpp"

namespace koord::doc {
class Field;
}

/// What the gates know of a pod, whether it came from a manifest, the kubelet or a runtime.
namespace koord::hook {

using host::KubeQos;

enum class Qos { none, lse, lsr, ls, be, system };
std::string_view qos_name(Qos qos);
/// `none` for any other word.
Qos parse_qos(std::string_view word);

/// A pod's owner writes its annotations, so a malformed one is kept as a fault for the gates that need it.
template <typename T>
struct Annotation {
  std::optional<T> value;
  std::string fault;

  /// Null if absent. Throws if malformed.
  const T* get() const {
    if (!fault.empty()) throw Error::bad_input(fault);
    return value ? &*value : nullptr;
  }

  bool operator==(const Annotation&) const = default;
};

/// Millicores and bytes; 0 when absent.
struct BatchResources {
  std::int64_t cpu_request = 0;
  std::int64_t cpu_limit = 0;
  std::int64_t memory_limit = 0;

  bool operator==(const BatchResources&) const = default;
};
using BatchByContainer = std::map<std::string, BatchResources, std::less<>>;

/// Nothing if the `requests` and `limits` of `resources` name no batch resource.
std::optional<BatchResources> decode_batch(const doc::Field& resources);

struct ResourceStatus {
  CpuSet cpus;
  /// All that are listed, if CPU is allocated on any of them.
  std::vector<int> numa_nodes;

  bool operator==(const ResourceStatus&) const = default;
};

struct Gpu {
  int minor = 0;
  std::optional<std::int64_t> memory_ratio;
  std::optional<std::int64_t> memory;
  std::optional<std::int64_t> core;

  bool operator==(const Gpu&) const = default;
};

struct CpuQosOverride {
  bool enable = false;
  std::optional<int> group_identity;

  bool operator==(const CpuQosOverride&) const = default;
};

/// Bytes a second.
struct Bandwidth {
  std::int64_t ingress = 0;
  std::int64_t egress = 0;

  bool operator==(const Bandwidth&) const = default;
};

struct Container {
  std::string name;
  std::string id;           // "containerd://ID"
  std::string cgroup_name;  // if a runtime has told us
  bool is_init = false;
  bool has_ended = false;  // and will not run again
  std::optional<BatchResources> batch;
  /// What the kubelet asks of the runtime, before any gate. 0 if unlimited or not known.
  std::int64_t quota = 0;

  bool operator==(const Container&) const = default;
};

struct Pod {
  std::string ns;
  std::string name;
  std::string uid;
  std::string node;
  KubeQos kube_qos = KubeQos::best_effort;
  std::string phase;
  bool is_kata = false;
  std::int64_t quota = 0;  // as in Container
  std::vector<Container> containers;
  // If a runtime has told us.
  std::string cgroup;
  std::string sandbox_name;

  Qos qos = Qos::none;
  std::string unknown_qos;  // the label, if it is none of the classes
  std::string core_sched_group;
  std::string core_sched_policy;
  bool uses_hami = false;
  Annotation<ResourceStatus> resource_status;
  Annotation<BatchByContainer> batch_spec;
  Annotation<std::vector<Gpu>> gpus;
  Annotation<CpuQosOverride> cpu_qos;
  Annotation<Bandwidth> bandwidth;
  /// Why the pod is left alone altogether.
  std::string fault;

  /// Keys that no gate reads are ignored.
  void take_label(std::string_view key, std::string_view value);
  void take_annotation(std::string_view key, std::string_view value);
  static bool reads_key(std::string_view key);

  std::string full_name() const { return ns + "/" + name; }
  bool has_ended() const { return phase == "Succeeded" || phase == "Failed"; }
  /// Null if it has none. Throws if the annotation is malformed.
  const CpuSet* allocated_cpus() const;

  bool operator==(const Pod&) const = default;
};

/// Throws for what the API server would refuse, except in labels and annotations.
Pod decode_pod(const doc::Field& object);

}  // namespace koord::hook
