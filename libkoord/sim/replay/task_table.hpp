#pragma once

#include "kube/api/inventory.hpp"
#include "sim/replay/cell_values.hpp"

namespace koord::sim {

/// One row of a CSV of tasks, which koordctl-trace(5) describes.
struct Task {
  /// The Source::order of its pod.
  std::uint32_t order;
  CellTime arrival;
  /// Without one, it never ends by itself.
  std::optional<Duration> runs_for;
  /// For a task that never started in the trace: when it gave up.
  std::optional<CellTime> deleted;
};

/// Adds a Pod for each row, and a PriorityClass for each number in the column of priorities. The arrivals are all
/// dates, or none is. Any fault is bad input, and names its row.
std::vector<Task> add_tasks(std::string_view text, const std::string& file, std::string_view default_namespace,
                            kube::Inventory& inventory);

}  // namespace koord::sim
