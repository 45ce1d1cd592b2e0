#include "doc/json_syntax.hpp"

#include <nlohmann/json.hpp>
#include <optional>

#include "doc/input.hpp"
#include "doc/json_scanner.hpp"
#include "doc/stray_text.hpp"

namespace koord::doc {
namespace {

/// The offset of the byte at which `text` stops being JSON, if nlohmann_json finds one. Its messages quote the text,
/// so they are not used.
std::optional<std::size_t> offset_of_fault(std::string_view text) {
  using Json = nlohmann::json;
  const auto keep_nothing = [](int /*depth*/, Json::parse_event_t /*event*/, Json& /*value*/) { return false; };
  try {
    std::ignore = Json::parse(text, keep_nothing);
  } catch (const Json::parse_error& error) {
    return error.byte - 1;
  } catch (const Json::out_of_range&) {
    // A number is too large, and the error has no position.
  }
  return std::nullopt;
}

std::string hint_at(std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  const std::size_t line_start = before.rfind('\n') + 1;
  const std::string_view line = text.substr(line_start, text.find('\n', offset) - line_start);
  const std::size_t last = before.find_last_not_of(json_whitespace);
  const char previous = last == std::string_view::npos ? ' ' : before[last];
  const char found = text[offset];
  if (previous == ',' && (found == '}' || found == ']')) return "remove the comma before the closing bracket";
  if (found == '\n' || found == '\r') return "a string is not closed on this line";
  if (found == '\x1b') return "it has a terminal's escape codes: save it again with colour turned off";
  if (found == '/' || found == '#') return "JSON has no comments";
  // Tabs may indent JSON.
  if (std::string hint = stray_text_hint(line.substr(std::min(line.find_first_not_of(" \t"), line.size())));
      !hint.empty()) {
    return hint;
  }
  return "if it is meant as YAML, put --- on a line before it";
}

}  // namespace

Error json_syntax_error(std::string_view text, Place start, std::string_view fallback_reason) {
  const std::optional<std::size_t> offset = offset_of_fault(text);
  if (!offset) return Error::bad_input("not valid JSON: " + std::string(fallback_reason), std::move(start));
  start.line += count_lines(text.substr(0, *offset));
  if (*offset >= text.size()) return Error::bad_input("not valid JSON: it is cut short", std::move(start));
  return Error::bad_input("not valid JSON: unexpected text", std::move(start), hint_at(text, *offset));
}

}  // namespace koord::doc
