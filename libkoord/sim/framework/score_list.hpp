#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace koord::sim {

/// A score for each of some nodes. With --explain all there are some for each pod, so most take a byte, and equal ones
/// nothing.
struct ScoreList {
  ScoreList() = default;
  explicit ScoreList(std::int64_t of_all) : lowest(of_all) {}
  explicit ScoreList(std::span<const std::int64_t> scores) {
    if (scores.empty()) return;
    lowest = std::ranges::min(scores);
    const std::int64_t highest = std::ranges::max(scores);
    if (lowest == highest) return;
    if (static_cast<__int128>(highest) - lowest > UINT8_MAX) {
      whole.assign(scores.begin(), scores.end());
      return;
    }
    above_lowest.reserve(scores.size());
    for (const std::int64_t score : scores) above_lowest.push_back(static_cast<std::uint8_t>(score - lowest));
  }

  std::int64_t operator[](std::size_t at) const {
    if (!whole.empty()) return whole[at];
    return above_lowest.empty() ? lowest : lowest + above_lowest[at];
  }

  std::int64_t lowest = 0;
  std::vector<std::uint8_t> above_lowest;
  std::vector<std::int64_t> whole;
};

}  // namespace koord::sim
