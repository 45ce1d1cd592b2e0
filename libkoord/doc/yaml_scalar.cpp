#include "doc/yaml_scalar.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "base/text.hpp"

namespace koord::doc {
namespace {

std::optional<std::string> as_integer(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  int base = 10;
  if (text.size() > 1 && text[0] == '0') {
    const char letter = static_cast<char>(text[1] | 0x20);
    base = letter == 'x' ? 16 : letter == 'b' ? 2 : 8;
    if (base != 8 || letter == 'o') text.remove_prefix(2);
  }
  std::uint64_t size = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size, base);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return fmt::format("{}{}", negative && size != 0 ? "-" : "", size);
}

}  // namespace

ResolvedScalar resolve_plain_scalar(std::string_view text) {
  constexpr std::size_t longest_word = 5;
  if (text.size() <= longest_word) {
    if (is_one_of(text, {"", "~", "null", "Null", "NULL"})) return {Type::null};
    if (is_one_of(text, {"y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON"})) {
      return {Type::boolean, "true"};
    }
    if (is_one_of(text, {"n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF"})) {
      return {Type::boolean, "false"};
    }
  }
  if (std::string_view("+-.0123456789").find(text[0]) == std::string_view::npos) return {Type::string};

  std::string digits(text);
  std::erase(digits, '_');
  if (auto integer = as_integer(digits)) return {Type::number, std::move(*integer)};
  if (const auto real = parse_real(digits)) return {Type::number, fmt::format("{}", *real)};
  return {Type::string};
}

}  // namespace koord::doc
