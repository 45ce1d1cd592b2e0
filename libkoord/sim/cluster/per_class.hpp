#pragma once

#include "sim/cluster/catalog.hpp"

namespace koord::sim {

/// Keeps what a plugin works out from a pod's class, for the class's other pods.
template <typename T>
class PerClass {
 public:
  explicit PerClass(const Catalog& catalog) : catalog_(catalog) {}

  /// `make()` gives the value. It is made again if `version` is not what it was, so pass Cluster::node_changes() for a
  /// value that depends on the nodes. The result is valid until the next call.
  template <typename Make>
  const T& get(const PodClass& pod_class, Make make, std::uint32_t version = 0) {
    if (pod_class.pods.size() == 1 || catalog_.is_plain()) return unshared_.emplace(make());
    if (kept_.empty()) kept_.resize(catalog_.classes().size());
    std::unique_ptr<Kept>& slot = kept_[pod_class.id];
    if (!slot || slot->version != version) slot = std::make_unique<Kept>(Kept{make(), version});
    return slot->value;
  }

 private:
  struct Kept {
    T value;
    std::uint32_t version;
  };

  const Catalog& catalog_;
  std::vector<std::unique_ptr<Kept>> kept_;
  std::optional<T> unshared_;
};

}  // namespace koord::sim
