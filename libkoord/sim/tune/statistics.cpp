#include "sim/tune/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace koord::sim::tuning {
namespace {

/// The 99.5th percentile of Student's t.
double t_quantile(std::size_t degrees_of_freedom) {
  constexpr double exact[] = {63.657, 9.925, 5.841, 4.604, 4.032, 3.707, 3.499, 3.355, 3.250, 3.169};
  if (degrees_of_freedom <= std::size(exact)) return exact[degrees_of_freedom - 1];
  // Fisher's expansion around the normal distribution's, which is within 0.002 from here on.
  const double inverse = 1 / static_cast<double>(degrees_of_freedom);
  return 2.5758 + inverse * (4.9165 + inverse * (8.8348 + inverse * 12.144));
}

}  // namespace

Spread spread_of(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const auto [lowest, highest] = std::ranges::minmax(values);
  // The sum of equal values may round, and they have no spread at all.
  if (lowest == highest) return {values.size(), lowest, 0, lowest, highest};
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {values.size(), mean, std::sqrt(squares / (count - 1)), lowest, highest};
}

double standard_error(const Spread& spread) { return spread.deviation / std::sqrt(static_cast<double>(spread.count)); }

PairedFigure paired(std::span<const double> start, std::span<const double> tuned) {
  std::vector<double> changes;
  for (std::size_t at = 0; at < start.size(); ++at) changes.push_back(tuned[at] - start[at]);
  const Spread change = spread_of(changes);
  const double margin = change.count < 2 ? std::numeric_limits<double>::infinity()
                                         : t_quantile(change.count - 1) * standard_error(change);
  return {spread_of(start), spread_of(tuned), change, margin};
}

}  // namespace koord::sim::tuning
