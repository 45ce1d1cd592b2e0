#pragma once

#include <map>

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
  // Only a runtime's first list tells the rest.
  /// Each is "NAME=value", and may be a secret.
  std::vector<std::string> environment;
  std::vector<std::string> device_paths;
  /// It is created, and has yet to be started.
  bool is_starting = false;

  /// `quota` is the one that the kubelet asked for, before any hook.
  Container with_quota(std::int64_t quota) const;
};

/// What each of a runtime's calls says of the pod. A runtime does not see its spec.
struct SandboxDescription {
  std::string id;  // empty under the runtime proxy, as are the last two
  std::string ns, name, uid;
  /// Only Koordinator's.
  std::map<std::string, std::string> labels, annotations;
  std::string cgroup_parent;
  std::string cgroups_path;
  std::string runtime_handler;

  /// From protobuf messages: `metadata` has the pod's names, and the entries have key() and value().
  template <typename Metadata, typename Entries>
  static SandboxDescription from_message(const Metadata& metadata, const Entries& labels, const Entries& annotations,
                                         const std::string& cgroup_parent) {
    const auto koordinators = [](const Entries& entries) {
      std::map<std::string, std::string> kept;
      for (const auto& entry : entries) {
        if (is_koordinators_key(entry.key())) kept[entry.key()] = entry.value();
      }
      return kept;
    };
    return {.ns = metadata.namespace_(),
            .name = metadata.name(),
            .uid = metadata.uid(),
            .labels = koordinators(labels),
            .annotations = koordinators(annotations),
            .cgroup_parent = cgroup_parent};
  }
  static bool is_koordinators_key(std::string_view key);

  bool operator==(const SandboxDescription&) const = default;
};

struct Sandbox {
  std::string id;
  Pod pod;
  /// Decoding is the slowest part of a call, so a later call that says the same is spared it.
  SandboxDescription description;

  /// A cgroup parent that is not a plain path is the pod's fault.
  static Sandbox decode(SandboxDescription description);
};

/// A sandbox and its containers, as a runtime reports them when a plugin connects.
struct RunningPod {
  Sandbox sandbox;
  std::vector<RuntimeContainer> containers;
  std::int64_t quota = 0;  // the sum of the limits in the pod's spec
};

}  // namespace koord::hook
