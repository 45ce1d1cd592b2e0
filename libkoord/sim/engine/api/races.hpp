#pragma once

#include <vector>

#include "sim/engine/api/ownership.hpp"

namespace koord::sim {

/// Decides who comes first where a real cluster has no fixed order. With seed 0 it is the input's order, and each other
/// seed gives another that a real cluster could have.
class Races {
 public:
  Races(const Catalog& catalog, std::uint64_t seed) : catalog_(catalog), seed_(seed) {}

  /// Controllers work side by side, so their pods reach the scheduler in any mixture. Each controller's own pods keep
  /// their order, and so do the bare pods, which kubectl makes one after the other. `pods` must be sorted.
  void order_arrivals(std::vector<PodId>& pods) const;
  /// Any order at all, as if the same pods had been asked for on another day.
  void shuffle_arrivals(std::vector<PodId>& pods) const { shuffle(pods, "arrivals"); }
  /// Which controller gets to a quota first.
  void order_controllers(std::vector<OwnerId>& owners) const;
  /// kubectl asks for all the evictions of a node at once.
  void order_evictions(std::vector<PodId>& pods) const;
  /// A DaemonSet's controller walks a Go map of the nodes. It comes to the one with the lowest rank first.
  std::uint64_t rank_of_node(NodeId node, const kube::Workload& daemon_set) const;

  /// Whether a StatefulSet's next pod is there as soon as the last is bound, and not after the other pods of the round.
  bool pods_start_at_once() const { return seed_ == 0; }
  /// Whether a pod that waits for a freed disk gets it, and not the successor of the pod that had it. By default the
  /// successor wins, which is the outcome that leaves a rollout stuck.
  bool waiting_pod_gets_disk() const { return seed_ % 2 == 1; }
  /// Whether kubectl goes on to the next node before the successors of the pods that it has evicted are placed, as it
  /// does when those pods end at once.
  bool drain_outruns_controllers() const { return seed_ / 2 % 2 == 1; }
  /// Whether kubectl asks again just when a budget has room. It asks every five seconds, so usually a rollout gets
  /// there first.
  bool eviction_beats_rollout() const { return seed_ / 4 % 2 == 1; }
  /// Whether the controllers act on a release before a new NoExecute taint has evicted any pod.
  bool controllers_beat_taints() const { return seed_ / 8 % 2 == 1; }

 private:
  void shuffle(std::vector<std::uint32_t>& ids, std::string_view race) const;

  const Catalog& catalog_;
  std::uint64_t seed_;
};

}  // namespace koord::sim
