#pragma once

#include "sim/cluster/ids.hpp"

namespace koord::sim {

/// Where a pod is in its life.
enum class Phase : std::uint8_t {
  absent,       // not made yet, or deleted
  pending,      // waits for the scheduler
  refused,      // its kubelet would not take it, nor will it take a successor until something changes
  starting,     // on a node, and not ready
  ready,        // on a node, and available
  terminating,  // deleted, but it still holds its node, name and disks
  finished,     // Succeeded or Failed
};

/// Its controller counts it as a replica.
constexpr bool is_active(Phase phase) {
  return phase == Phase::pending || phase == Phase::refused || phase == Phase::starting || phase == Phase::ready;
}

constexpr bool is_bound(Phase phase) {
  return phase == Phase::starting || phase == Phase::ready || phase == Phase::terminating;
}

/// Who ended a pod.
enum class Deleter : std::uint8_t {
  nobody,
  controller,  // its own, or the garbage collector
  user,
  completion,  // it has run to its end
  // These give the pod the condition DisruptionTarget.
  eviction,
  preemption,
  taint,
  node_loss,
};

/// One change of one pod's phase.
struct PodEvent {
  PodId pod;
  Phase from, to;
  /// The node that it is on, or has just left; or `no_node`.
  NodeId node;
  Deleter deleter = Deleter::nobody;

  bool ends_activity() const { return is_active(from) && !is_active(to); }
};

}  // namespace koord::sim
