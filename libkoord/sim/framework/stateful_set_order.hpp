#pragma once

#include "sim/framework/world.hpp"

namespace koord::sim {

/// Holds back each pod of an OrderedReady StatefulSet until the pod before it is bound, which stands for running and
/// ready. Follows pkg/controller/statefulset/stateful_set_control.go.
class StatefulSetOrder {
 public:
  /// Whether the pod must wait for the one before it. If so, take_successor() will give it back.
  bool hold_back(PodId pod, World& world) {
    const kube::Pod& model = world.catalog().pod(pod);
    const std::string& name_before = model.extras().created_after;
    if (name_before.empty()) return false;
    const PodId before = world.catalog().find_pod(model.meta.ns, name_before);
    if (before == no_pod) return false;
    const bool is_bound = world.cluster().node_of(before) != no_node && world.waiting_pod(before) == nullptr;
    if (!is_bound) successors_[before] = pod;
    return !is_bound;
  }

  /// The pod that was held back for this one, or `no_pod`.
  PodId take_successor(PodId bound) {
    const auto entry = successors_.extract(bound);
    return entry ? entry.mapped() : no_pod;
  }

  /// Forgets the pods that are held back.
  void clear() { successors_.clear(); }

 private:
  std::map<PodId, PodId> successors_;
};

}  // namespace koord::sim
