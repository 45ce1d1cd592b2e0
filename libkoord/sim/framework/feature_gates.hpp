#pragma once

#include <map>
#include <string>
#include <vector>

namespace koord::sim {

/// kube-scheduler 1.34's feature gates that bear on its decisions.
class FeatureGates {
 public:
  /// The defaults.
  FeatureGates();

  /// Applies "A=true,B=false". A value that would change decisions in a way that is not modelled is a not-modelled
  /// Error.
  void set(std::string_view assignments);
  /// False for a gate that is not known.
  bool is_enabled(std::string_view name) const;
  const std::map<std::string, bool, std::less<>>& all() const { return values_; }

 private:
  std::map<std::string, bool, std::less<>> values_;
};

}  // namespace koord::sim
