#pragma once

#include <algorithm>
#include <span>

#include "base/text.hpp"
#include "doc/field.hpp"

namespace koord::koordinator {

/// A row of a table that spells an enum's values as Koordinator does.
template <typename Enum>
struct Word {
  Enum value;
  std::string_view text;
};

template <typename Enum, std::size_t count>
std::optional<Enum> parse_word(std::string_view text, const Word<Enum> (&words)[count]) {
  const auto* found = std::ranges::find(words, text, &Word<Enum>::text);
  if (found == std::end(words)) return std::nullopt;
  return found->value;
}

/// Absent or empty gives `fallback`. Any other word that is not in the table is a fault.
template <typename Enum, std::size_t count>
Enum decode_word(const doc::Field& field, const Word<Enum> (&words)[count], Enum fallback) {
  if (field.string("").empty()) return fallback;
  if (const std::optional<Enum> value = parse_word(field.string(), words)) return *value;
  std::vector<std::string_view> known;
  for (const Word<Enum>& word : words) known.push_back(word.text);
  field.fail("must be one of " + join(known, ", "), did_you_mean(field.string(), known));
}

/// The value must be in the table.
template <typename Enum, std::size_t count>
std::string_view word_for(Enum value, const Word<Enum> (&words)[count]) {
  return std::ranges::find(words, value, &Word<Enum>::value)->text;
}

}  // namespace koord::koordinator
