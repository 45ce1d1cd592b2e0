#pragma once

#include "koordinator/node_metric.hpp"
#include "kube/api/selector.hpp"

/// `colocation-config` in the ConfigMap slo-controller-config. Follows Koordinator's
/// pkg/util/sloconfig/colocation_config.go.
namespace koord::koordinator {

struct ColocationStrategy {
  /// What of the pods above batch is taken from a node's room.
  enum class Policy { usage, max_usage_request, request };
  /// All in percent of the node's capacity.
  struct ForResource {
    std::int64_t reclaim_threshold;
    Policy policy = Policy::usage;
    std::optional<std::int64_t> batch_threshold;
    std::int64_t mid_threshold = 100, mid_static = 0;
  };

  bool is_enabled = false;
  /// In the order of `load_names`.
  std::array<ForResource, 2> resources{{{60}, {65}}};
  std::int64_t degrade_minutes = 15;
  std::int64_t mid_unallocated_percent = 0;
  bool has_static_mid = false;

  /// Takes what the JSON sets.
  void override_with(const doc::Field& json);
};

class ColocationConfig {
 public:
  /// A fault in it is bad input.
  explicit ColocationConfig(const kube::Meta& config_map);

  /// With what the node's own annotation and labels set.
  ColocationStrategy strategy_for(const kube::Meta& node) const;

 private:
  ColocationStrategy of_cluster_;
  std::vector<std::pair<kube::LabelSelector, ColocationStrategy>> of_nodes_;
};

}  // namespace koord::koordinator
