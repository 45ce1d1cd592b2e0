#pragma once

#include "sim/cluster/catalog.hpp"
#include "sim/koordinator/load_rules.hpp"

namespace koord::sim {

/// What a NodeMetric reports.
struct NodeMetric {
  struct PodUsage {
    Load load;
    bool is_prod;
  };

  NodeId node;
  /// Seconds since 1970.
  std::optional<std::int64_t> updated;
  std::int64_t report_interval;
  std::optional<Load> usage;
  Load system;
  std::map<Aggregation, Load> aggregated;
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
