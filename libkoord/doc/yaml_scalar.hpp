#pragma once

#include <string>
#include <string_view>

#include "doc/value.hpp"

namespace koord::doc {

struct ResolvedScalar {
  Type type;
  std::string text;  // as JSON spells it; unused for a string, which stays as it is
};

/// True for most unquoted scalars that stand for themselves, and for no other. It is quicker than resolving them.
inline bool is_plainly_a_string(std::string_view text) {
  if (text.empty() || text.front() < 'A' || text.front() > 'z') return false;
  constexpr std::size_t longest_word = 5;
  const char first = static_cast<char>(text.front() | 0x20);
  return text.size() > longest_word || (first != 'f' && first != 'n' && first != 'o' && first != 't' && first != 'y');
}

/// What an unquoted YAML scalar means to kubectl (YAML 1.1): `yes` is true, `0644` is 420, `1:30` is a string.
ResolvedScalar resolve_plain_scalar(std::string_view text);

}  // namespace koord::doc
