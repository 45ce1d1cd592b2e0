#pragma once

#include <string_view>
#include <vector>

#include "doc/value.hpp"

namespace koord::snapshot {

struct Kind {
  std::string_view name;
  std::string_view resource;
  std::string_view group;  // empty for the core group
  std::string_view version;
  std::string_view field_selector;
  /// The fields to keep: `{spec: {a, b: {c}}}` means all of spec.a, and of spec.b (or of each of its items) only c.
  const doc::Value* wanted;
};

/// All that a scheduler's decisions and admission depend on, in the order to read it.
const std::vector<Kind>& kinds();

}  // namespace koord::snapshot
