#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace koord::sim {

/// The feature gates of kube-scheduler 1.34. Follows featuregate/feature_gate.go in k8s.io/component-base.
class FeatureGates {
 public:
  /// Applies "A=true,B=false". What kube-scheduler would refuse is a bad-input Error. Whether a value is modelled is
  /// asked only when there is a pod that it could bear on: see feature_gate_gaps.hpp.
  void set(std::string_view assignments);

  /// Nothing if Kubernetes has no such feature gate.
  std::optional<bool> find(std::string_view name) const;
  bool is_enabled(std::string_view name) const { return find(name).value_or(false); }
  /// The names of those that do not have their default value.
  const std::vector<std::string_view>& changed() const { return changed_; }

 private:
  std::map<std::string, bool, std::less<>> assigned_;
  std::vector<std::string_view> changed_;
};

}  // namespace koord::sim
