#pragma once

#include <span>

#include "sim/result/tuning.hpp"

namespace koord::sim::tuning {

/// Of at least one value.
Spread spread_of(std::span<const double> values);

/// The standard error of the mean; 0 for one value.
double standard_error(const Spread& spread);

/// The two lists have a value for each run, in the same order. The margin is by Student's t.
PairedFigure paired(std::span<const double> start, std::span<const double> tuned);

}  // namespace koord::sim::tuning
