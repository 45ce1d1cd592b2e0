#pragma once

#include "hook/gates/hooks.hpp"

/// What a runtime tells of pods and containers, whether through NRI or through the runtime proxy.
namespace koord::hook {

/// A container's values as a runtime carries them, in cgroup v1's units.
struct Resources {
  std::optional<std::int64_t> shares, quota, memory;
  std::optional<CpuSet> cpus;
  /// Of the quota.
  std::optional<std::int64_t> period;

  /// To a runtime, 0 and the empty text mean "not set".
  static Resources from_message(std::int64_t shares, std::int64_t quota, std::int64_t period, std::int64_t memory,
                                std::string_view cpus);
  /// The quota as the hooks count it. 0 if there is none.
  std::int64_t usual_quota() const;
  /// One of the hooks' quotas, as this runtime counts it.
  std::int64_t in_own_period(std::int64_t usual_quota) const;
  /// These values, with those that `update` sets in their place.
  Resources updated_by(const Resources& update) const;
};

struct RuntimeContainer {
  std::string id;  // empty if the runtime has not named it yet
  std::string name;
  std::string cgroup_name;
  Resources resources;
  /// Each is "NAME=value", and may be a secret. Only a runtime's first list has them.
  std::vector<std::string> environment;
  /// It is created, and has yet to be started. Only that list tells.
  bool is_starting = false;

  /// `quota` is the one that the kubelet asked for, before any hook.
  Container with_quota(std::int64_t quota) const;
};

/// A runtime sees a pod's labels, annotations and cgroup, and not its spec.
struct Sandbox {
  std::string id;
  Pod pod;

  /// From protobuf messages: `metadata` has the pod's names, and the entries have key() and value().
  template <typename Metadata, typename Entries>
  static Sandbox from_message(const Metadata& metadata, const Entries& labels, const Entries& annotations,
                              std::string_view cgroup_parent) {
    Sandbox sandbox{.pod = {.ns = std::string(metadata.namespace_()), .name = std::string(metadata.name())}};
    sandbox.pod.set_uid(std::string(metadata.uid()));
    for (const auto& label : labels) sandbox.pod.take_label(label.key(), label.value());
    for (const auto& annotation : annotations) sandbox.pod.take_annotation(annotation.key(), annotation.value());
    sandbox.take_cgroup_parent(cgroup_parent);
    return sandbox;
  }

  /// Also tells the pod's kube-QoS class. One that is not a plain path is the pod's fault.
  void take_cgroup_parent(std::string_view parent);
};

/// A sandbox and its containers, as a runtime reports them when a plugin connects.
struct RunningPod {
  Sandbox sandbox;
  std::vector<RuntimeContainer> containers;
  std::int64_t quota = 0;  // the sum of the limits in the pod's spec
};

}  // namespace koord::hook
