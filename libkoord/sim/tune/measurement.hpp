#pragma once

#include <map>

#include "sim/result/answer.hpp"
#include "sim/result/task_size.hpp"

namespace koord::sim::tuning {

/// All that is kept of one run.
struct Measurement {
  struct Placements {
    std::size_t pods = 0, placed = 0;
    /// In a replay, the mean of those that started.
    double wait_seconds = 0;
  };

  /// False if the run needs something that is not modelled. Nothing else is set then.
  bool is_modelled = true;
  /// The goal's figure, and the same with the sign that makes more better.
  double figure = 0, merit = 0;
  bool is_shuffled = false;
  /// It is a replay in which nothing happens after the first moment.
  bool lacks_times = false;
  /// The pods that do not run at the end, or in a replay, never do. Those that are lost are among them.
  std::size_t unplaced = 0;
  /// Those that hold pods, or in a replay, node-hours.
  double nodes = 0;
  std::size_t evictions = 0;
  /// In a replay, of the pods that started.
  double mean_wait_seconds = 0, worst_wait_seconds = 0;
  std::map<TaskSize, Placements> by_size;
  /// Of the expectations, if there are any.
  std::vector<Verdict> verdicts;
  kube::Notes notes;

  std::size_t pods() const {
    std::size_t all = 0;
    for (const auto& entry : by_size) all += entry.second.pods;
    return all;
  }
  std::size_t failed_expectations() const { return std::ranges::count(verdicts, false, &Verdict::holds); }
  /// Each expectation that fails counts 1, and up to 1 more by how far it is from holding.
  double distance_from_expectations() const {
    double distance = 0;
    for (const Verdict& verdict : verdicts) distance += verdict.holds() ? 0 : 1 + verdict.shortfall;
    return distance;
  }
};

}  // namespace koord::sim::tuning
