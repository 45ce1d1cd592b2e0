#pragma once

#include "sim/framework/handle.hpp"

namespace koord::sim {

/// Finds as many feasible nodes as kube-scheduler would look for, in the order in which its one worker would.
/// Each scan starts where the last one stopped, whatever its profile. Follows findNodesThatPassFilters and
/// nextStartNodeIndex in pkg/scheduler/schedule_one.go.
class NodeScan {
 public:
  /// `candidates` is the cluster's own set of nodes, or a part of it that PreFilter chose.
  /// Leaves in `rejections` only what upstream would have met. A filter's error is returned.
  Status run(Handle& handle, Attempt& attempt, const NodeSet& candidates, std::uint32_t candidate_count,
             NodeSample& feasible, Rejections& rejections);
  /// Upstream moves on by the number of nodes that have a verdict, so one that failed outside the scan counts too.
  void count_failed_node(NodeId node, const Catalog& catalog);

 private:
  std::uint32_t fill_lanes(const NodeSet& candidates, std::uint32_t wanted, bool exactly);
  std::uint64_t scanned_bits(std::uint32_t word) const;

  NodeId start_ = 0;
  // Of the last scan. A position is a NodeId, plus `span_` once the scan has wrapped around.
  std::uint32_t first_ = 0, next_ = 0, span_ = 0;
  std::vector<NodeBatch::Lane> lanes_;
  std::vector<std::uint32_t> lane_positions_;
};

/// How many feasible nodes a profile that scores looks for, as numFeasibleNodesToFind has it: `percentage` of the
/// candidates, but at least 100 or all. A percentage of 0 stands for max(5, 50 - candidates / 125).
std::uint32_t feasible_nodes_to_find(std::int32_t percentage, std::uint32_t candidates);

}  // namespace koord::sim
