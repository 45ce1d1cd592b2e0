#pragma once

#include <chrono>

#include "hook/plan/plan.hpp"

namespace koord::hook {

/// Values that a runtime was asked to give a container. They go into the journal once the container's cgroup exists.
struct Handover {
  struct Value {
    host::CgroupFile file;
    /// What it would have been without us. Nothing for what a new cgroup has.
    Content before;
    std::string given;
    /// The same value as some runtimes write it.
    Content or_else;
    std::string hook;
    std::string reason;
    /// `before` is the kubelet's new grant, even if it equals what we had given earlier.
    bool is_resize = false;
  };

  std::string pod;  // "shop/web"
  std::string pod_cgroup;
  std::string container;
  /// Empty under the runtime proxy, which does not tell it.
  std::string cgroup_name;
  std::vector<Value> values;
  std::chrono::steady_clock::time_point time = std::chrono::steady_clock::now();
  bool is_settled = false;

  /// As changes that have been made in the pod's cgroup of this name. Nothing while there is no such cgroup.
  std::optional<std::vector<Change>> changes(const std::string& name, const TargetNode& target) const;
  /// Whether its container can no longer be expected to get a cgroup.
  bool has_failed(const TargetNode& target) const;
};

}  // namespace koord::hook
