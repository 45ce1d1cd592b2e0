#pragma once

#include <string>
#include <string_view>

#include "doc/value.hpp"

namespace koord::doc {

struct ResolvedScalar {
  Type type;
  std::string text;  // as JSON spells it; unused for a string, which stays as it is
};

/// What an unquoted YAML scalar means to kubectl (YAML 1.1): `yes` is true, `0644` is 420, `1:30` is a string.
ResolvedScalar resolve_plain_scalar(std::string_view text);

}  // namespace koord::doc
