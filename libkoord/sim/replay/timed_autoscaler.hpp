#pragma once

#include "sim/autoscaler/scale_down.hpp"
#include "sim/engine/engine.hpp"

namespace koord::sim {

/// cluster-autoscaler's loop with its timers, and a provider that takes time to start a node. It follows
/// core/static_autoscaler.go and core/scaledown/unneeded/nodes.go of release 1.34. Loops that would find nothing new
/// are left out.
class TimedAutoscaler {
 public:
  /// The engine must have node pools, and outlive it.
  explicit TimedAutoscaler(Engine& engine);

  /// The scheduler is about to get this pod.
  void pod_arrived(PodId pod);
  void pod_changed(const PodEvent& event);

  /// Before the engine runs: the nodes whose time has come join.
  void add_started_nodes();
  /// After it has run: takes note of the changes, and runs a loop if one is due. Returns whether that removed a node.
  bool act();
  std::optional<Duration> next_timer() const;

  /// The nodes that it has asked for, and that have not joined.
  const std::vector<NodeId>& upcoming() const { return upcoming_; }

 private:
  struct Waiting {
    PodId pod;
    Duration since;
  };

  Duration now() const { return engine_.scheduler().world().now(); }
  Duration next_loop_from(Duration time) const;
  std::size_t pool_of(NodeId node) const;
  bool can_grow() const;
  bool is_unschedulable(PodId pod) const { return !engine_.unschedulable_among({pod}).empty(); }
  bool are_all_new(std::span<const Waiting> pods) const;
  void take_up_declined();
  void scale_up();
  void judge_changed_nodes(const ScaleDown& question);
  void set_unneeded_since(NodeId node, std::optional<Duration> since);
  std::optional<Duration> next_removal() const;
  std::vector<NodeId> choose_removals(const ScaleDown& question);
  void remove(const std::vector<NodeId>& nodes);

  Engine& engine_;
  std::span<const PoolGroup> groups_;
  const kube::NodePools& settings_;
  std::optional<Duration> last_loop_, last_scale_up_;

  /// Pods that no loop has seen, those that the next loop is to look at, and those for which no pool would grow.
  std::vector<Waiting> arrived_, waiting_, declined_;
  std::optional<Duration> scale_up_at_;
  std::vector<NodeId> upcoming_;
  std::multimap<Duration, NodeId> joins_;

  std::vector<NodeId> changed_nodes_;
  /// The nodes that could go by the rules, and since when; and those that only a pod holds.
  std::map<NodeId, Duration> unneeded_since_;
  std::set<std::pair<Duration, NodeId>> unneeded_;
  std::set<NodeId> held_;
  /// When the declined pods and the held nodes get another look, as other pods have come or gone.
  std::optional<Duration> recheck_at_;
  /// Since a pod last ran to its end.
  std::size_t drains_ = 0;
};

}  // namespace koord::sim
