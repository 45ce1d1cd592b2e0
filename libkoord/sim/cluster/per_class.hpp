#pragma once

#include "sim/cluster/catalog.hpp"

namespace koord::sim {

/// Keeps what a plugin works out from a pod's class, for the class's other pods.
template <typename T>
class PerClass {
 public:
  explicit PerClass(const Catalog& catalog) : catalog_(catalog) {}

  /// `make()` gives the value. The result is valid until the next call.
  template <typename Make>
  const T& get(const PodClass& pod_class, Make make) {
    if (pod_class.pods.size() == 1 || catalog_.is_plain()) return unshared_.emplace(make());
    if (kept_.empty()) kept_.resize(catalog_.classes().size());
    std::unique_ptr<T>& slot = kept_[pod_class.id];
    if (!slot) slot = std::make_unique<T>(make());
    return *slot;
  }

 private:
  const Catalog& catalog_;
  std::vector<std::unique_ptr<T>> kept_;
  std::optional<T> unshared_;
};

}  // namespace koord::sim
