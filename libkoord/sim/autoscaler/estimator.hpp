#pragma once

#include "sim/autoscaler/sandbox.hpp"

namespace koord::sim {

/// Pending pods that are alike, so that the filters need to see only the first.
using PodGroup = std::vector<PodId>;

/// How many new nodes of one pool take which pods.
struct Estimate {
  std::size_t nodes = 0;
  std::vector<PodId> pods;
  /// It would have used more of `spares` than there are.
  bool ran_out = false;
};

/// Packs the groups, the largest pods first, onto at most `most` nodes, which it adds to the sandbox from `spares`.
/// The first of those must be there already, and empty.
Estimate estimate_nodes(std::vector<const PodGroup*> groups, std::span<const NodeId> spares, std::size_t most,
                        Sandbox& sandbox);

}  // namespace koord::sim
