#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/cpu_set.hpp"
#include "base/error.hpp"
#include "hook/model/koordlet.hpp"
#include "host/cgroup_layout.hpp"
#include "koordinator/classes.hpp"
#include "koordinator/hook_annotations.hpp"
#include "koordinator/pod_annotations.hpp"

/// What the hooks know of a pod. It is filled from a Pod object, or from a runtime's call, which carries no spec.
namespace koord::hook {

using koordinator::BatchResources;
using koordinator::QosClass;

/// A pod's owner writes its annotations, so a malformed one is kept as a fault for the hooks that need it.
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

/// Of the usual resources, in millicores and bytes; 0 when absent.
struct Amounts {
  std::int64_t cpu_request = 0;
  std::int64_t cpu_limit = 0;
  std::int64_t memory_limit = 0;

  bool operator==(const Amounts&) const = default;
};

struct Container {
  std::string name;
  std::string id;           // "containerd://ID"
  std::string cgroup_name;  // if a runtime has told us
  bool is_init = false;
  bool is_sidecar = false;  // an init container that goes on running
  bool is_ephemeral = false;
  /// The runtime is still writing its cgroup.
  bool is_starting = false;
  bool has_ended = false;  // and will not run again
  std::optional<BatchResources> batch;
  /// What the kubelet asks of the runtime, before any hook. 0 if unlimited or not known.
  std::int64_t quota = 0;
  /// While the kubelet is resizing it: the most that it may ask for. It changes one resource at a time, and sends the
  /// old quota along with the new memory limit.
  std::int64_t quota_of_resize = 0;
  /// In the spec. It is only for reports, as the kubelet may have granted something else.
  Amounts asked;
  /// With the pod's own limits where it has none.
  Amounts granted;
  /// The status says that this run of it, or the one before, ended so.
  bool was_oom_killed = false;

  bool ends_before_the_rest() const { return is_init && !is_sidecar; }

  bool operator==(const Container&) const = default;
};

struct Pod {
  std::string ns;
  std::string name;
  std::string uid;
  std::string node;
  KubeQos kube_qos = KubeQos::best_effort;
  bool has_ended = false;  // Succeeded or Failed
  bool is_kata = false;
  std::int64_t quota = 0;  // as in Container
  std::vector<Container> containers;
  /// False for a pod of which only a runtime has told.
  bool has_spec = false;
  /// A resize is pending, so what is `granted` may be only what was asked for. See as_granted().
  bool grant_is_unknown = false;
  /// Set by as_granted(). The cgroups may still have the earlier grant.
  bool is_being_resized = false;
  Amounts pod_level;  // spec.resources
  Amounts overhead;   // as batch resources, if it has those
  // If a runtime has told us.
  std::string cgroup;
  std::string sandbox_name;

  QosClass qos = QosClass::none;
  std::string unknown_qos;  // the label, if it is none of the classes
  std::string core_sched_group;
  std::string core_sched_policy;
  bool uses_hami = false;
  Annotation<koordinator::ResourceStatus> resource_status;
  Annotation<koordinator::ExtendedResourceSpec> batch_spec;
  Annotation<koordinator::DeviceAllocations> devices;
  Annotation<koordinator::PodCpuQos> cpu_qos;
  Annotation<koordinator::PodNetworkQos> bandwidth;
  Annotation<koordinator::RdmaAllocations> rdma;
  Annotation<koordinator::OomScoreAdj> oom_score;
  Annotation<koordinator::OomScoreAdjSpec> oom_scores;
  /// For the pod as a whole. A limit is 0 unless it bounds every container.
  Amounts asked;
  /// Only if its container named koordlet is one.
  std::optional<GateSettings> koordlet_gates;
  /// Why the pod is left alone altogether.
  std::string fault;

  /// Keys that no hook reads are ignored.
  void take_label(std::string_view key, std::string_view value);
  void take_annotation(std::string_view key, std::string_view value);
  /// A uid that cannot be part of a cgroup's name becomes the pod's fault.
  void set_uid(std::string value);

  std::string full_name() const { return ns + "/" + name; }
  /// Null if it has none of that name.
  const Container* container_named(std::string_view container_name) const;
  Container* container_named(std::string_view container_name);
  /// Null if it has none. Throws if the annotation is malformed.
  const CpuSet* allocated_cpus() const;
  bool has_malformed_annotation() const;
  /// False too if the annotation is malformed.
  bool has_own_cpus() const { return resource_status.value && !resource_status.value->cpus.empty(); }

  bool operator==(const Pod&) const = default;
};

using PodList = std::vector<const Pod*>;
PodList list_of(const std::vector<Pod>& pods);

/// Takes "NAMESPACE/NAME", or a name in `default`, and returns the former. Throws a bad-input Error for anything else.
std::string parse_pod_name(const std::string& word);

}  // namespace koord::hook
