#pragma once

#include <cstdint>
#include <span>

namespace koord::sim {

/// One quota's claim on one resource of its parent.
struct QuotaClaim {
  std::int64_t request, min, weight;
  bool lends;
  /// The result.
  std::int64_t runtime = 0;
};

/// Divides `total` among siblings. Each gets what it requests of its min, and the rest goes by weight to those that
/// want more. With `scales_mins`, mins that add up to more than the total shrink in proportion. A tie goes to the
/// earlier.
void share_out(std::int64_t total, std::span<QuotaClaim> claims, bool scales_mins);

}  // namespace koord::sim
