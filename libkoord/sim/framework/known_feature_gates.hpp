#pragma once

#include <span>
#include <string_view>

namespace koord::sim {

enum class FeatureStage {
  alpha,
  beta,
  changeable,  // generally available or deprecated, and not locked yet
  locked,
};

struct KnownFeatureGate {
  std::string_view name;
  FeatureStage stage;
  bool by_default;
};

/// Every feature gate that kube-scheduler 1.34 accepts, whether or not it reads it. Most are defined in
/// pkg/features/kube_features.go, and its metric kubernetes_feature_enabled lists them all.
std::span<const KnownFeatureGate> known_feature_gates();

}  // namespace koord::sim
