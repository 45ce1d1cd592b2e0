#pragma once

#include "hook/plan/planner.hpp"

namespace koord::hook {

/// The node that `explain`, `top` and `doctor` look at, with all that is known of it.
struct ObservedNode {
  /// For want of `given_inputs` or `given_settings`, it takes those that the daemon last had. Throws as TargetNode
  /// does.
  ObservedNode(const HostPaths& paths, std::optional<Inputs> given_inputs, std::optional<Settings> given_settings);

  /// Those of the inputs that have a cgroup, and then those that only the kubelet's log files name.
  std::vector<Pod> running_pods() const;
  /// Whether the inputs have this pod, and so its spec.
  bool is_listed(const Pod& pod) const;
  NodeState state(Diagnostics& diagnostics) const;

  TargetNode target;
  Settings settings;
  Inputs inputs;
  /// False if some of the daemon's inputs cannot be read, so that a plan would not be the daemon's.
  bool has_all_inputs = true;
};

}  // namespace koord::hook
