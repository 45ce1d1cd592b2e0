#pragma once

#include <array>
#include <map>

#include "base/duration.hpp"
#include "koordinator/classes.hpp"
#include "kube/api/meta.hpp"

/// A node's measured load, and the thresholds for it. Follows Koordinator's apis/slo/v1alpha1/nodemetric_types.go and
/// apis/extension/load_aware.go.
namespace koord::koordinator {

/// Millicores and bytes, or a percentage or a weight for each. Wide enough for any sum.
using Load = std::array<__int128, 2>;
constexpr Load no_load{};
constexpr std::array<std::string_view, 2> load_names = {"cpu", "memory"};

/// A map from resource names to numbers from 0 to 100. What it leaves out is taken from `defaults`.
Load decode_percentages(const doc::Field& map, Load defaults = {});

/// A percentile of a node's usage over a window. A window of 0 is the longest that the node reports.
struct Aggregation {
  std::string type;
  Duration window{};

  bool operator<(const Aggregation& other) const { return std::tie(type, window) < std::tie(other.type, other.window); }
};

Aggregation decode_aggregation(const doc::Field& type, const doc::Field& window);

/// In percent of allocatable; 0 sets no limit.
struct UsageThresholds {
  Load node{65, 95};
  Load prod{};
  /// If its type is set, `aggregated` takes the place of `node`.
  Aggregation aggregation;
  Load aggregated{};

  /// Takes what the plugin's args or a node's annotation set, which call the aggregated part by different keys.
  void override_with(const doc::Field& field, std::string_view aggregated_key);
  void override_with_annotation(const kube::Meta& node_meta);
};

struct NodeMetric {
  struct PodUsage {
    Load load;
    bool is_prod;
  };
  struct ReportedPod {
    std::string ns, name;
    PodUsage usage;
    std::optional<PriorityClass> priority_class;
  };

  /// Seconds since 1970.
  std::optional<std::int64_t> updated;
  std::int64_t report_interval = 0;  // seconds
  std::optional<Load> usage;
  /// Whether `usage` names both cpu and memory.
  bool has_whole_usage = false;
  Load system{};
  std::map<Aggregation, Load> aggregated;
  /// Without those that have no usage.
  std::vector<ReportedPod> reported_pods;
  /// What the processes outside Kubernetes that have these classes use.
  Load prod_host_applications{}, mid_host_applications{};
  /// What koordlet expects that prod pods will leave unused of their requests.
  Load prod_reclaimable{};

  static NodeMetric decode(const doc::Field& object);
};

}  // namespace koord::koordinator
