#pragma once

#include "sim/framework/handle.hpp"

namespace koord::sim {

/// The filters whose answer for one pod depends on particular other pods.
struct PodRules {
  bool affinity = false, spread = false, ports = false;

  bool any() const { return affinity || spread || ports; }
  bool overlap(const PodRules& other) const {
    return (affinity && other.affinity) || (spread && other.spread) || (ports && other.ports);
  }

  /// Those whose queueing hint wakes a pod of the class `waiting` when `other` is bound, and when it is deleted. They
  /// compare labels and port numbers, whatever the namespaces and protocols.
  static PodRules at_start_of(const PodClass& other, const PodClass& waiting);
  static PodRules at_end_of(const PodClass& other, const PodClass& waiting, const kube::Release& release);
};

/// Which changes may help a pod that found no node. It stands for the events that upstream's plugins register, and for
/// their queueing hints. The default is for a refusal of which nothing is known.
struct Refusal {
  /// Labels, taints or scheduling gates hold it back, so that the end of no pod helps.
  bool needs_another_node = false;
  /// It can fit only on a node that gains room, and there only if all that it wants is free, or is held by pods that it
  /// may preempt.
  bool lacks_room = false;
  /// Those that refused some node.
  PodRules rules;
  /// Besides labels and taints, nothing else refused one. So the end of a pod wakes it only if those rules concern it.
  bool is_only_by_rules = false;
  /// Users' code had a say, or there was an error. Any change may help.
  bool is_opaque = false;
  /// Labels or taints rule these nodes out. Only a refusal that `lacks_room` has any.
  Rejections ruled_out;

  /// Call it right after the attempt, which must have ended without an error.
  static Refusal of(Handle& handle, Attempt& attempt, const Diagnosis& diagnosis);
};

/// Whether scripts or extenders take part in the profile's decisions.
bool asks_user_code(const Handle& handle);
/// Whether the profile has a plugin that evicts pods.
bool has_preemption(const Handle& handle);

}  // namespace koord::sim
