#pragma once

#include <unordered_map>

#include "sim/cluster/catalog.hpp"

namespace koord::sim {

/// The pods that each planned node gets when it joins: its static pods, and one of each DaemonSet that may run there.
/// Get it from Catalog::derived.
class PlannedNodePods {
 public:
  explicit PlannedNodePods(const Catalog& catalog);

  std::span<const PodId> of(NodeId node) const;

 private:
  std::unordered_map<NodeId, std::vector<PodId>> by_node_;
};

/// Whether it is a static pod or a DaemonSet's pod, and is for one of these nodes.
bool is_own_pod_of(const NodeSet& nodes, PodId pod, const Catalog& catalog);

}  // namespace koord::sim
