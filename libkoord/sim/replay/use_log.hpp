#pragma once

#include "sim/engine/engine.hpp"
#include "sim/result/replay.hpp"

namespace koord::sim {

/// Follows how full the cluster is, and how many nodes it has.
class UseLog {
 public:
  /// Starts with the pods that are on nodes now. The engine must outlive it.
  explicit UseLog(const Engine& engine);

  void pod_changed(const PodEvent& event);
  /// Notes the state that holds from now on, if anything has changed. `upcoming` nodes have not joined, and are paid
  /// for.
  void sample(Duration now, std::size_t waiting, std::span<const NodeId> upcoming);
  /// Sets the result's duration, use, samples, pools, node-hours and cost.
  void finish(ReplayResult& result) const;

 private:
  struct State {
    Duration time;
    std::size_t waiting, running, nodes;
  };

  void count(PodId pod, int sign);
  void count_nodes(std::span<const NodeId> upcoming);
  /// Of the resources at these positions in `resources_`, in the states from `first` up to `end`.
  ReplaySample sample_of(std::size_t first, std::size_t end, std::span<const std::size_t> shown, Duration from,
                         Duration until) const;
  std::vector<ReplaySample> thinned_samples(std::span<const std::size_t> shown) const;

  const Engine& engine_;
  std::vector<ResourceId> resources_;
  /// By ResourceId.
  std::vector<__int128> requested_, allocatable_;
  std::vector<bool> is_counted_;  // by PodId
  std::size_t running_ = 0;
  bool has_changed_ = true;
  std::optional<std::pair<std::uint32_t, std::size_t>> nodes_seen_;

  std::vector<State> states_;
  /// By state, and then by position in `resources_`.
  std::vector<double> percents_;
  /// Sums over time, by position in `resources_`.
  std::vector<double> requested_seconds_, allocatable_seconds_;
  std::vector<double> last_requested_, last_allocatable_;

  /// By pool: the nodes that are paid for now, and the totals so far.
  std::vector<NodeSet> pool_nodes_;
  std::vector<PoolOverTime> pools_;
  double node_hours_ = 0;
};

}  // namespace koord::sim
