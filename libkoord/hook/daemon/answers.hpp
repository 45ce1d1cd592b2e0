#pragma once

#include "hook/apply/handover.hpp"
#include "hook/daemon/runtime_objects.hpp"

/// From what the hooks desire for a container to what the runtime is told, and to what the journal must know of that.
namespace koord::hook {

/// A runtime's call about one container.
struct ContainerCall {
  const Pod& pod;
  const RuntimeContainer& container;
  Trigger trigger;
  /// What the container is about to get, if we say nothing.
  Resources coming;
  /// Those of `coming` that the kubelet has sent just now. The others may be from an earlier answer of ours.
  Resources from_kubelet;
};

/// Turns `desired` into the answer. The quota is put into the container's period. What it would get anyway is dropped,
/// and what a runtime would refuse is left to the reconciler.
void fit_to_runtime(Desired& desired, const ContainerCall& call, const NodeState& node, const TargetNode& target);

Handover handover_of(const Desired& answer, const ContainerCall& call, const TargetNode& target);

}  // namespace koord::hook
