#pragma once

#include "sim/cluster/cluster.hpp"

namespace koord::sim {

/// A pod that a NoExecute taint of its node evicts.
struct TaintEviction {
  /// From the start of the run: 0 if the pod does not tolerate the taint at all.
  std::int64_t seconds;
  PodId pod;
  NodeId node;
};

/// For the pods that are on nodes now, the latest first.
/// Follows pkg/controller/tainteviction/taint_eviction.go.
std::vector<TaintEviction> taint_evictions(const Cluster& cluster);

}  // namespace koord::sim
