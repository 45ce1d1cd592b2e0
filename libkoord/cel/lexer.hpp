#pragma once

#include <string_view>
#include <vector>

#include "cel/value.hpp"

namespace koord::cel {

struct Token {
  enum class Sort { word, sign, number, string, end };

  Sort sort = Sort::end;
  std::size_t offset = 0;
  /// As written.
  std::string_view text;
  /// A string's content.
  std::string content;
};

/// The last token is an `end`. Throws as parse() does.
std::vector<Token> tokens_of(std::string_view text);

/// The sign comes separately because the lowest int has no positive counterpart.
Value number_of(const Token& token, bool negative);

}  // namespace koord::cel
