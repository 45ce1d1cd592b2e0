#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace koord {

std::string_view trim(std::string_view text);
/// Keeps empty parts; an empty text has none.
std::vector<std::string_view> split(std::string_view text, std::string_view separator);
std::string ascii_lower_case(std::string_view text);

inline bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, text) != words.end();
}

template <typename Range>
std::string join(const Range& parts, std::string_view separator) {
  std::string text;
  bool first = true;
  for (const auto& part : parts) {
    if (!first) text += separator;
    text += part;
    first = false;
  }
  return text;
}

/// A whole decimal int64 with an optional sign, and nothing else.
std::optional<std::int64_t> parse_integer(std::string_view text);
/// A finite decimal number, and nothing else.
std::optional<double> parse_real(std::string_view text);
/// With the spellings that Go's strconv.ParseBool takes.
std::optional<bool> parse_go_bool(std::string_view text);

/// The known word that `word` is most likely a slip for.
std::optional<std::string_view> closest_word(std::string_view word, std::span<const std::string_view> known);
/// `did you mean "x"?`, or nothing: an Error's hint.
std::string did_you_mean(std::string_view word, std::span<const std::string_view> known);

/// The length of the well-formed UTF-8 character that `text` starts with, or 0.
std::size_t utf8_length(std::string_view text);
/// Safe for a terminal: control characters and bytes that are not UTF-8 become `\xNN`.
std::string printable(std::string_view text);

/// "a, b, c and 4 more"
std::string some_of(std::span<const std::string> names, std::size_t shown = 3);

/// "1 pod", "2 pods".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace koord
