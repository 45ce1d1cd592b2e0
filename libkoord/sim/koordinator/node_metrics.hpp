#pragma once

#include "sim/cluster/catalog.hpp"
#include "sim/koordinator/load_rules.hpp"

namespace koord::sim {

/// A NodeMetric, tied to the catalog's node and pods.
struct NodeMetric : koordinator::NodeMetric {
  NodeId node;
  /// In place of `reported_pods`.
  std::map<PodId, PodUsage> pods;
  /// Before any amplification.
  Load allocatable;
};

struct MetricTable {
  explicit MetricTable(const Catalog& catalog);

  std::vector<NodeMetric> metrics;
  /// The latest of their times, which stands for the present.
  std::int64_t now = 0;
};

}  // namespace koord::sim
