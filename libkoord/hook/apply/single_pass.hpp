#pragma once

#include "hook/plan/planner.hpp"

/// `hook plan` and `hook apply`: one pass of the reconciler, over inputs that were read once.
namespace koord::hook {

struct PassResult {
  TargetNode target;
  Plan plan;
};

struct AssumedLayout {
  host::CgroupVersion version = host::CgroupVersion::v2;
  bool is_systemd = true;
};

struct PlanRequest {
  HostPaths paths;
  /// Plan for a host that is not at hand.
  std::optional<AssumedLayout> assumed;
  /// The user named a node. If none of its pods is here, it is some other host, with the default layout.
  bool names_node = false;
  /// A plan without changes will be taken as proof that the node is right, so it must have compared something.
  bool is_check = false;
};

// Both throw a bad-input Error if the inputs have pods and none of them is on the node.
PassResult plan_once(const PlanRequest& request, const Settings& settings, const Inputs& inputs);
PassResult apply_once(const HostPaths& paths, const Settings& settings, const Inputs& inputs);

}  // namespace koord::hook
