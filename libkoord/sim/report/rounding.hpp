#pragma once

#include <cmath>

namespace koord::sim {

/// For JSON: sums and means are not exact in binary, and their last digits say nothing. It never gives -0.
inline double in_millionths(double value) { return std::round(value * 1e6) / 1e6 + 0.0; }

}  // namespace koord::sim
