#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace koord::doc {

/// `left == right`. Most keys are short enough that calling memcmp would cost more than comparing them.
inline bool is_same_word(std::string_view left, std::string_view right) {
  const std::size_t size = left.size();
  if (size != right.size()) return false;
  const auto ends_agree = [&](auto width) {
    return std::memcmp(left.data(), right.data(), sizeof width) == 0 &&
           std::memcmp(left.end() - sizeof width, right.end() - sizeof width, sizeof width) == 0;
  };
  if (size >= 8 && size <= 16) return ends_agree(std::uint64_t());
  return size >= 4 && size < 8 ? ends_agree(std::uint32_t()) : left == right;
}

}  // namespace koord::doc
