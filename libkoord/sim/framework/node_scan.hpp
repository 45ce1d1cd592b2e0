#pragma once

#include "sim/framework/handle.hpp"

namespace koord::sim {

/// Finds as many feasible nodes as kube-scheduler would look for, in the order in which its one worker would.
/// Each scan starts where the last one stopped, whatever its profile.
class NodeScan {
 public:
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

/// How many feasible nodes a profile looks for among `candidates`.
std::uint32_t nodes_to_find(const Handle& handle, std::uint32_t candidates);

}  // namespace koord::sim
