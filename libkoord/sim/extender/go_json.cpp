#include "sim/extender/go_json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/text.hpp"
#include "doc/read.hpp"

namespace koord::sim::extender::go_json {
namespace {

/// The UTF-16 unit of the "\uXXXX" that `text` starts with, or 0.
unsigned escaped_unit(std::string_view text) {
  if (!text.starts_with("\\u") || text.size() < 6) return 0;
  unsigned unit = 0;
  return std::from_chars(text.data() + 2, text.data() + 6, unit, 16).ptr == text.data() + 6 ? unit : 0;
}

/// Moves one character or one escape of a JSON string from `text` to `copy`.
void move_character(std::string_view& text, std::string& copy) {
  const auto is_high_surrogate = [](unsigned unit) { return unit >= 0xd800 && unit < 0xdc00; };
  const auto is_low_surrogate = [](unsigned unit) { return unit >= 0xdc00 && unit < 0xe000; };
  const unsigned unit = escaped_unit(text);
  std::size_t length = text.starts_with('\\') ? std::min<std::size_t>(2, text.size()) : utf8_length(text);
  bool is_unicode = length > 0;
  if (is_high_surrogate(unit) || is_low_surrogate(unit)) {
    is_unicode = is_high_surrogate(unit) && is_low_surrogate(escaped_unit(text.substr(6)));
    length = is_unicode ? 12 : 6;
  }
  copy += is_unicode ? text.substr(0, length) : "\\ufffd";
  text.remove_prefix(std::max<std::size_t>(length, 1));
}

/// The object or array that `text` starts with, as far as its brackets say, with its strings made Unicode.
std::string first_container(std::string_view text) {
  std::string copy;
  int depth = 0;
  do {
    const char letter = text.front();
    copy += letter;
    text.remove_prefix(1);
    if (letter == '{' || letter == '[') ++depth;
    if (letter == '}' || letter == ']') --depth;
    if (letter != '"') continue;
    while (!text.empty() && text.front() != '"') move_character(text, copy);
    if (text.empty()) break;
    copy += '"';
    text.remove_prefix(1);
  } while (depth > 0 && !text.empty());
  return copy;
}

std::string_view type_name(doc::Type type) {
  switch (type) {
    case doc::Type::object: return "an object";
    case doc::Type::array: return "an array";
    case doc::Type::string: return "a string";
    case doc::Type::number: return "a number";
    case doc::Type::boolean: return "true or false";
    case doc::Type::null: break;
  }
  return "null";
}

}  // namespace

doc::Document parse(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  if (text.starts_with("null")) return {};
  if (!text.starts_with('{') && !text.starts_with('[')) throw Error::bad_input("it is not a JSON object or array");
  try {
    return doc::parse_json(first_container(text), "reply");
  } catch (const Error&) {
    throw Error::bad_input("it is not valid JSON");
  }
}

doc::Field typed(const doc::Field& value, doc::Type type, std::string_view name) {
  if (value && value.type() != type) {
    throw Error::bad_input(fmt::format("{} must be {}, not {}", name, type_name(type), type_name(value.type())));
  }
  return value;
}

bool is_key_of(std::string_view key, std::string_view name) {
  return std::ranges::equal(
      key, name, [](unsigned char left, unsigned char right) { return std::tolower(left) == std::tolower(right); });
}

doc::Field field(const doc::Field& object, std::string_view name, doc::Type type) {
  // Null empties a pointer, a slice or a map, and leaves a string or a number as it was.
  const bool is_nullable = type == doc::Type::object || type == doc::Type::array;
  doc::Field found;
  for (const doc::Field member : object.members()) {
    if (is_key_of(member.key(), name) && (member || is_nullable)) found = typed(member, type, name);
  }
  return found;
}

std::int64_t integer_field(const doc::Field& object, std::string_view name) {
  std::int64_t found = 0;
  for (const doc::Field member : object.members()) {
    if (!member || !is_key_of(member.key(), name)) continue;
    const std::optional<std::int64_t> number = parse_integer(typed(member, doc::Type::number, name).value().text());
    if (!number) {
      throw Error::bad_input(fmt::format("{} must be a 64-bit integer, with no fraction or exponent", name));
    }
    found = *number;
  }
  return found;
}

}  // namespace koord::sim::extender::go_json
