#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace koord::sim {

/// A score for each of some nodes. With --explain all there are some for each pod, so most take a byte, and equal ones
/// nothing.
class ScoreList {
 public:
  ScoreList() = default;
  explicit ScoreList(std::int64_t of_all) : lowest_(of_all) {}
  explicit ScoreList(std::span<const std::int64_t> scores) {
    if (scores.empty()) return;
    const auto [lowest, highest] = std::ranges::minmax(scores);
    lowest_ = lowest;
    if (lowest == highest) return;
    if (static_cast<__int128>(highest) - lowest > UINT8_MAX) {
      whole_.assign(scores.begin(), scores.end());
      return;
    }
    above_lowest_.reserve(scores.size());
    for (const std::int64_t score : scores) above_lowest_.push_back(static_cast<std::uint8_t>(score - lowest));
  }

  std::int64_t operator[](std::size_t at) const {
    if (!whole_.empty()) return whole_[at];
    return above_lowest_.empty() ? lowest_ : lowest_ + above_lowest_[at];
  }

 private:
  std::int64_t lowest_ = 0;
  std::vector<std::uint8_t> above_lowest_;
  std::vector<std::int64_t> whole_;
};

}  // namespace koord::sim
