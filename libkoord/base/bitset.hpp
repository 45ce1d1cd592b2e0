#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace koord {

constexpr std::uint32_t word_bits = 64;

/// Without the instruction, which baseline x86-64 lacks, std::popcount is a call into another shared library.
inline std::uint32_t count_bits(std::uint64_t bits) {
  bits -= bits >> 1 & 0x5555555555555555;
  bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
  return ((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
}

/// Calls `visit` with the position, in the whole set, of each bit that is set in one of its words.
template <typename Visit>
void for_each_bit(std::uint32_t word_index, std::uint64_t bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) visit(word_index * word_bits + std::countr_zero(bits));
}

/// A set of small numbers. Two sets that are combined must have been made with the same size.
class Bitset {
 public:
  Bitset() = default;
  explicit Bitset(std::size_t size) : words_((size + word_bits - 1) / word_bits) {}

  static std::uint64_t bit_of(std::uint32_t position) { return std::uint64_t{1} << position % word_bits; }

  bool test(std::uint32_t position) const { return (words_[position / word_bits] & bit_of(position)) != 0; }
  void set(std::uint32_t position) { words_[position / word_bits] |= bit_of(position); }
  void reset(std::uint32_t position) { words_[position / word_bits] &= ~bit_of(position); }
  void clear() { std::fill(words_.begin(), words_.end(), 0); }

  std::uint32_t word_count() const { return words_.size(); }
  std::uint64_t word(std::uint32_t index) const { return words_[index]; }
  std::uint64_t& word(std::uint32_t index) { return words_[index]; }

  Bitset& operator|=(const Bitset& other) {
    for (std::size_t at = 0; at < words_.size(); ++at) words_[at] |= other.words_[at];
    return *this;
  }
  Bitset& operator&=(const Bitset& other) {
    for (std::size_t at = 0; at < words_.size(); ++at) words_[at] &= other.words_[at];
    return *this;
  }
  Bitset& operator-=(const Bitset& other) {
    for (std::size_t at = 0; at < words_.size(); ++at) words_[at] &= ~other.words_[at];
    return *this;
  }
  auto operator<=>(const Bitset&) const = default;

  bool none() const {
    return std::all_of(words_.begin(), words_.end(), [](std::uint64_t bits) { return bits == 0; });
  }
  std::uint32_t count() const {
    std::uint32_t total = 0;
    for (const std::uint64_t bits : words_) total += count_bits(bits);
    return total;
  }
  template <typename Visit>
  void for_each(Visit visit) const {
    for (std::uint32_t index = 0; index < words_.size(); ++index) for_each_bit(index, words_[index], visit);
  }

 private:
  std::vector<std::uint64_t> words_;
};

}  // namespace koord
