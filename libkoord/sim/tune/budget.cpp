#include "sim/tune/budget.hpp"

#include <algorithm>

namespace koord::sim::tuning {

std::size_t Budget::usual_runs(std::size_t pods) {
  constexpr std::size_t placements = 8'000'000, fewest = 100, most = 2000;
  return std::clamp(placements / std::max<std::size_t>(1, pods), fewest, most);
}

std::size_t Budget::total(std::size_t done) const {
  if (!time_) return runs_;
  if (done == 0) return 1;
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - began_;
  const double runs = static_cast<double>(done) * (*time_ / elapsed) - static_cast<double>(later_runs_);
  return static_cast<std::size_t>(std::clamp<double>(runs, 0, most_runs));
}

}  // namespace koord::sim::tuning
