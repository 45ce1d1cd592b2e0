#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

/// What the parsers of /proc files share.
namespace koord::host {

/// A whole decimal number without a sign, and nothing else. The kernel's counters use all 64 bits.
inline std::optional<std::uint64_t> parse_counter(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

/// Takes words, separated by any blanks, from the front of a text.
class Words {
 public:
  explicit Words(std::string_view text) : rest_(text) {}

  /// Empty at the end.
  std::string_view next() {
    std::size_t begin = 0;
    while (begin < rest_.size() && is_blank(rest_[begin])) ++begin;
    std::size_t end = begin;
    while (end < rest_.size() && !is_blank(rest_[end])) ++end;
    const std::string_view word = rest_.substr(begin, end - begin);
    rest_.remove_prefix(end);
    return word;
  }

  std::optional<std::uint64_t> next_counter() { return parse_counter(next()); }

  Words& skip(int count) {
    for (int skipped = 0; skipped < count; ++skipped) next();
    return *this;
  }

 private:
  static bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\n'; }

  std::string_view rest_;
};

}  // namespace koord::host
