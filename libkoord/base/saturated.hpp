#pragma once

#include <algorithm>
#include <cstdint>

namespace koord {

/// A wide sum of amounts, or the largest int64 if it is beyond that.
inline std::int64_t saturated(__int128 amount) {
  return static_cast<std::int64_t>(std::min<__int128>(amount, INT64_MAX));
}

}  // namespace koord
