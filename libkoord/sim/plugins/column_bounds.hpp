#pragma once

#include "sim/framework/kernels.hpp"

namespace koord::sim {

/// What comparisons have shown about each word of a column of amounts. Mostly all 64 nodes have room, or none has, and
/// the next comparison then needs no look at them.
class ColumnBounds {
 public:
  /// The column must outlive this, and stay where it is.
  ColumnBounds(const std::vector<std::int64_t>& column, const kernels::Table& kernels)
      : column_(column.data()), kernels_(&kernels), words_(column.size() / word_bits) {}

  /// Call it for each node whose amount has changed.
  void widen(NodeId node) {
    Bounds& bounds = words_[node / word_bits];
    bounds = {std::min(bounds.lowest, column_[node]), std::max(bounds.highest, column_[node])};
  }

  /// The bits of the word's amounts that are less than `request`.
  std::uint64_t below(std::uint32_t word, std::int64_t request) {
    Bounds& bounds = words_[word];
    if (request <= bounds.lowest) return 0;
    if (request > bounds.highest) return UINT64_MAX;
    const std::uint64_t bits = kernels_->below(column_ + std::size_t{word} * word_bits, request);
    if (bits == 0) bounds.lowest = request;
    if (bits == UINT64_MAX) bounds.highest = request - 1;
    return bits;
  }

 private:
  /// No amount is outside them.
  struct Bounds {
    std::int64_t lowest = INT64_MIN, highest = INT64_MAX;
  };

  const std::int64_t* column_;
  const kernels::Table* kernels_;
  std::vector<Bounds> words_;
};

}  // namespace koord::sim
