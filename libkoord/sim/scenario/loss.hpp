#pragma once

#include "sim/framework/scheduler.hpp"
#include "sim/result/run_result.hpp"

namespace koord::sim {

/// What went with some nodes.
struct Loss {
  std::vector<NodeId> nodes;
  /// Pods that a controller makes again. Each stands for its replacement.
  std::vector<PodId> displaced;
  /// Pods that nothing makes again.
  std::vector<PodId> lost;
  std::vector<ExceededBudget> exceeded_budgets;
};

/// A DaemonSet's pod or a static one, which exists only for its node.
bool belongs_to_its_node(const kube::Pod& pod);
/// The node that a DaemonSet made this pending pod for, or `no_node`.
NodeId daemon_target(PodId pod, const Catalog& catalog);

/// Removes the nodes at once. Call it before the run's first attempt.
Loss lose_nodes(World& world, std::span<const NodeId> nodes);

}  // namespace koord::sim
