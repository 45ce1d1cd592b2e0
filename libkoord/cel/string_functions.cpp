// Positions and sizes count characters, not bytes.

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "base/text.hpp"
#include "cel/functions.hpp"

namespace koord::cel {
namespace {

using enum Kind;
constexpr std::size_t nowhere = std::string::npos;

std::vector<std::string_view> characters_of(std::string_view rest) {
  std::vector<std::string_view> characters;
  for (; !rest.empty(); rest.remove_prefix(characters.back().size())) {
    characters.push_back(rest.substr(0, std::max<std::size_t>(1, utf8_length(rest))));
  }
  return characters;
}

Value length(Arguments a) { return std::ssize(characters_of(a[0].text())); }

Value position(const std::string& whole, std::size_t byte) {
  return byte == nowhere ? std::int64_t{-1} : std::ssize(characters_of(std::string_view(whole).substr(0, byte)));
}

Value with_case(std::string changed, int (*change)(int)) {
  for (char& c : changed) c = static_cast<char>(change(static_cast<unsigned char>(c)));
  return changed;
}

Value substring(Arguments a) {
  const auto characters = characters_of(a[0].text());
  const std::int64_t start = a[1].integer();
  const std::int64_t end = a.size() > 2 ? a[2].integer() : std::ssize(characters);
  if (a.size() > 2 && start > end) {
    return Value::failure(fmt::format("invalid substring range. start: {}, end: {}", start, end));
  }
  for (const std::int64_t index : {start, end}) {
    if (index < 0 || index > std::ssize(characters))
      return Value::failure(fmt::format("index out of range: {}", index));
  }
  return join(std::span(characters.begin() + start, characters.begin() + end), "");
}

std::vector<std::string_view> parts_of(const std::string& whole, const std::string& separator) {
  if (separator.empty()) return characters_of(whole);
  return whole.empty() ? std::vector<std::string_view>{""} : split(whole, separator);
}

Value split_text(Arguments a) {
  Value::Items items;
  for (const std::string_view part : parts_of(a[0].text(), a[1].text())) items.emplace_back(std::string(part));
  return {list, std::move(items)};
}

Value replace(Arguments a) {
  auto parts = parts_of(a[0].text(), a[1].text());
  if (a[1].text().empty()) {
    parts.insert(parts.begin(), "");
    parts.emplace_back();
  }
  return join(parts, a[2].text());
}

/// A selector meets many devices with the same few patterns.
const RE2& compiled(const std::string& pattern) {
  constexpr std::size_t most_kept = 32;
  thread_local std::map<std::string, RE2> kept;
  if (kept.size() == most_kept && !kept.contains(pattern)) kept.clear();
  return kept.try_emplace(pattern, pattern, RE2::Quiet).first->second;
}

Value bad_pattern(const RE2& pattern) {
  const std::string reason = pattern.error_code() == RE2::ErrorMissingParen
                                 ? "missing closing )"
                                 : pattern.error().substr(0, pattern.error().find(':'));
  return Value::failure(fmt::format("error parsing regexp: {}: `{}`", reason, pattern.error_arg()));
}

Value matches(Arguments a) {
  const RE2& pattern = compiled(a[1].text());
  return pattern.ok() ? Value(RE2::PartialMatch(a[0].text(), pattern)) : bad_pattern(pattern);
}

Value first_match(Arguments a) {
  const RE2& pattern = compiled(a[1].text());
  if (!pattern.ok()) return bad_pattern(pattern);
  re2::StringPiece found;
  return pattern.Match(a[0].text(), 0, a[0].text().size(), RE2::UNANCHORED, &found, 1) ? std::string(found)
                                                                                       : std::string();
}

}  // namespace

void add_string_functions(std::vector<Overload>& table) {
  table.insert(
      table.end(),
      {
          {"size", {text}, integer, length},
          {".size", {text}, integer, length},
          {".contains",
           {text, text},
           boolean,
           [](Arguments a) { return Value(a[0].text().find(a[1].text()) != nowhere); }},
          {".startsWith",
           {text, text},
           boolean,
           [](Arguments a) { return Value(a[0].text().starts_with(a[1].text())); }},
          {".endsWith", {text, text}, boolean, [](Arguments a) { return Value(a[0].text().ends_with(a[1].text())); }},
          {".indexOf",
           {text, text},
           integer,
           [](Arguments a) { return position(a[0].text(), a[0].text().find(a[1].text())); }},
          {".lastIndexOf",
           {text, text},
           integer,
           [](Arguments a) { return position(a[0].text(), a[0].text().rfind(a[1].text())); }},
          {".lowerAscii", {text}, text, [](Arguments a) { return with_case(a[0].text(), ::tolower); }},
          {".upperAscii", {text}, text, [](Arguments a) { return with_case(a[0].text(), ::toupper); }},
          {".substring", {text, integer}, text, substring},
          {".substring", {text, integer, integer}, text, substring},
          {".split", {text, text}, list, split_text},
          {".replace", {text, text, text}, text, replace},
          {"matches", {text, text}, boolean, matches},
          {".matches", {text, text}, boolean, matches},
          {".find", {text, text}, text, first_match},
      });
}

}  // namespace koord::cel
