#pragma once

#include <string>

#include "sim/cluster/catalog.hpp"

namespace koord::sim {

/// A class of sizes by which results are broken down: pods without a GPU by their cpu, and the others by their GPUs.
struct TaskSize {
  /// Smaller tasks have lower ranks.
  std::int64_t rank = 0;
  /// "up to 4 cpu", "part of a GPU", "8 GPUs"
  std::string label;

  auto operator<=>(const TaskSize&) const = default;
};

TaskSize size_of_task(const PodClass& pod_class, const Catalog& catalog);

}  // namespace koord::sim
