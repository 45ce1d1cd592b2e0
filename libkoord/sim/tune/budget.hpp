#pragma once

#include <chrono>
#include <optional>

#include "base/duration.hpp"

namespace koord::sim::tuning {

/// How long a search may go on. It plans in runs, so a time is turned into runs at the pace so far.
class Budget {
 public:
  explicit Budget(std::size_t runs) : runs_(runs) {}
  /// The time starts now, and must also do for `later_runs` that come after the search.
  Budget(Duration time, std::size_t later_runs) : time_(time), later_runs_(later_runs) {}

  /// For an input with this many pods to place: a few minutes' work for two cores at most.
  static std::size_t usual_runs(std::size_t pods);

  /// How many runs there will be in all, once `done` are over.
  std::size_t total(std::size_t done) const;
  bool is_a_time() const { return time_.has_value(); }

 private:
  std::size_t runs_ = 0;
  std::optional<Duration> time_;
  std::size_t later_runs_ = 0;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
};

/// A search has no more runs than this, so that its seeds and the report's never meet.
constexpr std::size_t most_runs = 1'000'000;

}  // namespace koord::sim::tuning
