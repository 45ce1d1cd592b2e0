#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace koord::kube {

/// The feature gates of one minor release, alike in all its components. Follows featuregate/feature_gate.go in
/// k8s.io/component-base.
class FeatureGates {
 public:
  /// With the defaults of Kubernetes 1.`minor`, which must be a known release.
  explicit FeatureGates(int minor) : minor_(minor) {}

  /// Applies "A=true,B=false". What kube-scheduler would refuse is a bad-input Error. Whether a value is modelled is
  /// asked only when there is a pod that it could bear on: see sim/framework/feature_gate_gaps.hpp.
  void set(std::string_view assignments);

  /// Nothing if this release has no such feature gate.
  std::optional<bool> find(std::string_view name) const;
  /// A feature is off before its gate exists, and keeps its last default once the gate is removed.
  bool is_enabled(std::string_view name) const;
  /// Whether set() gave it a value by its name.
  bool is_assigned(std::string_view name) const { return assigned_.contains(name); }
  /// The names of those that do not have their default value.
  const std::vector<std::string_view>& changed() const { return changed_; }
  /// Those that set() got and the table lacks, in a release of which the table does not have all.
  const std::vector<std::string>& unknown() const { return unknown_; }

 private:
  void assign(std::string_view name, bool value);

  int minor_;
  std::map<std::string, bool, std::less<>> assigned_;
  std::vector<std::string_view> changed_;
  std::vector<std::string> unknown_;
};

}  // namespace koord::kube
