#pragma once

#include "kube/pools/right_sizing.hpp"
#include "sim/result/run_result.hpp"

namespace koord::sim {

/// What cluster-autoscaler makes of one node, taken alone.
struct NodeVerdict {
  NodeId node = no_node;
  /// Null for a node in no pool.
  const std::string* pool = nullptr;
  /// The highest share of it that is requested, and of which resource.
  double utilization = 0;
  std::string_view resource;
  /// The autoscaler's name for the obstacle, or empty if the node could go.
  std::string_view reason;
  /// The pod that blocks it, or that has no other place; and for the first, the autoscaler's name for why.
  const kube::Pod* pod = nullptr;
  std::string_view pod_reason;
  /// For people.
  std::string why, remedy;

  /// Rounded down, so that a node just under a threshold does not seem to be at it.
  std::int64_t percent() const { return static_cast<std::int64_t>(std::min(1e9, 100 * utilization + 1e-9)); }
};

/// Nodes that the cluster can do without.
struct Removal {
  struct Move {
    const kube::Pod* pod;
    NodeId from;
    /// `no_node` for a pod that is expendable and finds none, or that nothing makes again.
    NodeId to;
  };

  /// Those that can go together, and those that can follow once disruption budgets have recovered.
  std::vector<NodeId> together, later;
  /// Where the scheduler puts their pods.
  std::vector<Move> moves;
  /// For an hour. Nothing if no pool has a price.
  std::optional<double> saving;

  std::size_t size() const { return together.size() + later.size(); }
};

/// Which nodes an autoscaler could remove.
struct Shrink {
  /// What taking requests from real use changes.
  struct RightSizing {
    std::int64_t margin_percent = 0;
    std::vector<kube::Resize> resizes;
    /// How many fewer nodes it ends with than without, and how much less they cost an hour. Either may be negative.
    std::int64_t nodes_freed = 0;
    std::optional<double> money_freed;
  };

  /// The run that it goes on from. Its pools count the nodes of `removal` as removed.
  RunResult run;
  /// In seconds since 1970.
  std::int64_t now = 0;
  /// By name.
  std::vector<NodeVerdict> verdicts;
  Removal removal;
  ClusterResult after;
  std::optional<RightSizing> right_sizing;
};

}  // namespace koord::sim
