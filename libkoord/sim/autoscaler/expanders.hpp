#pragma once

#include "sim/autoscaler/estimator.hpp"
#include "sim/autoscaler/node_groups.hpp"

namespace koord::sim {

/// One way to help some of the pending pods.
struct ScaleUpOption {
  /// The position of the pool.
  std::size_t pool;
  Estimate estimate;
  /// With balancing, the other pools that share the new nodes.
  std::vector<std::size_t> similar;
};

/// Keeps the options that the expander likes best, in their order. At least one stays.
void keep_best(kube::Expander expander, std::vector<ScaleUpOption>& options, std::span<const PoolGroup> groups,
               const Cluster& cluster);

/// Whether balancing takes the new nodes of two pools to be alike.
bool are_similar(const PoolGroup& left, const PoolGroup& right, const Catalog& catalog);

}  // namespace koord::sim
