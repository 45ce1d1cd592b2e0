#pragma once

#include "sim/cluster/cluster.hpp"
#include "sim/cluster/pod_index.hpp"

namespace koord::sim {

/// Which PodDisruptionBudgets cover which pods. Get it from Catalog::derived.
class Budgets {
 public:
  explicit Budgets(const Catalog& catalog);

  /// Positions in the inventory's budgets, of those whose selector matches.
  std::span<const std::uint32_t> covering(ClassId id) const {
    return by_class_.empty() ? std::span<const std::uint32_t>() : by_class_[id];
  }
  /// The disruptions that it allows: by its status, or without one, by the pods that are healthy now.
  std::int64_t allowed(std::uint32_t budget, const Cluster& cluster) const;

 private:
  std::vector<const ClassSet*> covered_;
  std::vector<std::vector<std::uint32_t>> by_class_;
};

}  // namespace koord::sim
