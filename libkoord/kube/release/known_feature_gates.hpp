#pragma once

#include <span>
#include <string_view>

namespace koord::kube {

enum class FeatureStage {
  absent,  // not there yet, or removed
  alpha,
  beta,
  changeable,  // generally available or deprecated, and not locked yet
  locked,
};

/// A feature gate in one minor release.
struct FeatureGateState {
  FeatureStage stage = FeatureStage::absent;
  /// For one that was removed, its last default.
  bool by_default = false;
  bool was_removed = false;
};

struct KnownFeatureGate {
  std::string_view name;
  /// As described at the table.
  std::string_view history;

  FeatureGateState in(int minor) const;
};

/// Every feature gate that the kube-scheduler of any known release accepts, whether or not it reads it, sorted by name.
/// Most are defined in pkg/features/kube_features.go.
std::span<const KnownFeatureGate> known_feature_gates();

/// Of later releases, the table has only the changes that bear on scheduling.
constexpr int newest_minor_with_all_feature_gates = 36;

}  // namespace koord::kube
