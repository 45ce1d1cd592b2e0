#pragma once

#include "sim/autoscaler/node_groups.hpp"
#include "sim/autoscaler/pod_moves.hpp"
#include "sim/result/shrink.hpp"

/// cluster-autoscaler's scale-down, without its timers. The rules are those of core/scaledown/eligibility,
/// core/scaledown/planner and simulator/utilization in release 1.34.
namespace koord::sim {

struct ScaleDown {
  /// Without any, each node is a candidate.
  std::span<const PoolGroup> groups;
  const kube::NodePools& settings;
  const DrainRules& rules;
  const Config& config;
};

/// All but whether the node's pods fit elsewhere.
NodeVerdict verdict_by_rules(NodeId id, const Cluster& cluster, const ScaleDown& question);

/// For each node that is in `world` and is not one that a pool has just added, by name. The `pending` pods count where
/// they fit.
std::vector<NodeVerdict> judge_nodes(const ScaleDown& question, const World& world, std::vector<PodId> pending);

/// Of the nodes that could go alone, some whose pods all fit on the rest by the filters, in the order in which they
/// would go. The result has only `together` and `later`.
Removal plan_removal(const ScaleDown& question, const World& world, std::span<const NodeVerdict> verdicts);

}  // namespace koord::sim
