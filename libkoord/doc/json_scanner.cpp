#include "doc/json_scanner.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace koord::doc {
namespace {

constexpr std::size_t block_bytes = 64;

/// One bit for each byte of a block.
struct BlockBits {
  std::uint64_t quotes = 0, backslashes = 0, opens = 0, closes = 0;
};

/// With a loop over single bytes here or in its caller, a run on a large dump takes 1.7 times as long or more.
BlockBits classify(std::string_view block) {
  BlockBits bits;
  std::size_t at = 0;
  // Setting bit 5 turns square brackets into braces, and nothing else.
#ifdef __SSE2__
  for (; at + 16 <= block.size(); at += 16) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(block.data() + at));
    const __m128i braces = _mm_or_si128(bytes, _mm_set1_epi8(0x20));
    const auto equal = [at](__m128i these, char letter) {
      return static_cast<std::uint64_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(these, _mm_set1_epi8(letter)))) << at;
    };
    bits.quotes |= equal(bytes, '"');
    bits.backslashes |= equal(bytes, '\\');
    bits.opens |= equal(braces, '{');
    bits.closes |= equal(braces, '}');
  }
#endif
  for (; at < block.size(); ++at) {
    bits.quotes |= std::uint64_t{block[at] == '"'} << at;
    bits.backslashes |= std::uint64_t{block[at] == '\\'} << at;
    bits.opens |= std::uint64_t{(block[at] | 0x20) == '{'} << at;
    bits.closes |= std::uint64_t{(block[at] | 0x20) == '}'} << at;
  }
  return bits;
}

std::size_t container_length(std::string_view text) {
  std::int64_t depth = 0;
  std::uint64_t starts_in_string = 0;  // all ones or all zeros
  bool starts_escaped = false;
  for (std::size_t base = 0; base < text.size(); base += block_bytes) {
    const BlockBits bits = classify(text.substr(base, block_bytes));

    std::uint64_t escaped = starts_escaped ? 1 : 0;
    starts_escaped = false;
    for (std::uint64_t rest = bits.backslashes; rest != 0; rest &= rest - 1) {
      const std::uint64_t bit = rest & -rest;
      if ((escaped & bit) != 0) continue;
      escaped |= bit << 1;
      starts_escaped = (bit << 1) == 0;
    }

    // A byte is in a string when an odd number of quotes lead up to it.
    std::uint64_t in_string = bits.quotes & ~escaped;
    for (std::size_t shift = 1; shift < block_bytes; shift *= 2) in_string ^= in_string << shift;
    in_string ^= starts_in_string;
    starts_in_string = -(in_string >> 63);

    for (std::uint64_t rest = (bits.opens | bits.closes) & ~in_string; rest != 0; rest &= rest - 1) {
      const int at = std::countr_zero(rest);
      depth += static_cast<std::int64_t>(bits.opens >> at & 1) * 2 - 1;
      if (depth == 0) return base + at + 1;
    }
  }
  return incomplete;
}

std::size_t string_length(std::string_view text) {
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (text[at] == '"') return at + 1;
    if (text[at] == '\\') ++at;
  }
  return incomplete;
}

}  // namespace

std::size_t json_value_length(std::string_view text) {
  if (text.starts_with('{') || text.starts_with('[')) return container_length(text);
  if (text.starts_with('"')) return string_length(text);
  return text.find_first_of(",]} \t\r\n");
}

std::size_t json_items_offset(std::string_view text) {
  std::size_t at = 0;
  const auto step = [&](std::size_t length) {
    at = length == incomplete ? incomplete : text.find_first_not_of(json_whitespace, at + length);
    return at != incomplete;
  };
  do {
    if (!step(1)) return incomplete;
    if (text[at] != '"') return 0;
    const bool is_items = text.substr(at).starts_with("\"items\"");
    if (!step(string_length(text.substr(at)))) return incomplete;
    if (text[at] != ':') return 0;
    if (!step(1)) return incomplete;
    if (is_items && text[at] == '[') return at + 1;
    if (!step(json_value_length(text.substr(at)))) return incomplete;
  } while (text[at] == ',');
  return 0;
}

}  // namespace koord::doc
