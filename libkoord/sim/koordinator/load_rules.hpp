#pragma once

#include <array>

#include "base/duration.hpp"
#include "sim/cluster/pod_class.hpp"

namespace koord::sim {

/// Millicores and bytes, or a percentage or a weight for each. Wide enough for any sum.
using Load = std::array<__int128, 2>;
constexpr Load no_load{};
constexpr std::array<std::string_view, 2> load_names = {"cpu", "memory"};

/// A percentile of a node's usage over a window. A window of 0 is the longest that the node reports.
struct Aggregation {
  std::string type;
  Duration window{};

  bool operator<(const Aggregation& other) const { return std::tie(type, window) < std::tie(other.type, other.window); }
};

/// In percent of allocatable; 0 sets no limit.
struct Thresholds {
  Load node{65, 95};
  Load prod{};
  /// If its type is set, `aggregated` takes the place of `node`.
  Aggregation aggregation;
  Load aggregated{};

  /// Takes what the plugin's args or a node's annotation set, which call the aggregated part by different keys.
  void override_with(const doc::Field& field, std::string_view aggregated_key);
};

/// LoadAwareScheduling's args.
struct LoadRules {
  Thresholds thresholds;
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
  /// What a pod is expected to use before it is measured.
  Load estimate(const PodClass& pod_class) const;
};

}  // namespace koord::sim
