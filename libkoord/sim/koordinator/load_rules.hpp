#pragma once

#include "koordinator/node_metric.hpp"
#include "sim/cluster/pod_class.hpp"

namespace koord::sim {

using koordinator::Aggregation;
using koordinator::Load;
using koordinator::load_names;
using koordinator::no_load;
using koordinator::UsageThresholds;

/// LoadAwareScheduling's args.
struct LoadRules {
  UsageThresholds thresholds;
  Load weights{1, 1}, factors{85, 70};
  std::int64_t dominant_weight = 0;
  Aggregation scored_aggregation;
  bool scores_prod_usage = false, prod_includes_system = false;
  bool filters_expired = true, allows_expired = false, pods_may_customise = false;
  /// In seconds.
  std::int64_t expiry = 180, estimated_after_scheduling = 0;
  /// Set if the args ask for something that is not modelled, which matters only if there is a NodeMetric.
  std::optional<Place> unmodelled;

  static LoadRules decode(const doc::Field& args);
  /// What a pod is expected to use before it is measured: round(max(request, limit) * factor / 100), in the resources
  /// of its priority class. One that states none counts as 250m and 200Mi, except in koord-mid; koord-free counts as 0.
  Load estimate(const PodClass& pod_class) const;
};

}  // namespace koord::sim
