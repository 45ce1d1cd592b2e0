#pragma once

#include <cstddef>
#include <string_view>

/// Finds where JSON values end, without checking them, so that a large list can be parsed one item at a time.
namespace koord::doc {

constexpr std::string_view json_whitespace = " \t\r\n";

constexpr std::size_t incomplete = std::string_view::npos;

/// The length of the value that `text` starts with, or `incomplete`.
std::size_t json_value_length(std::string_view text);

/// For the object that `text` starts with: the offset just past the `[` of its `items` array. 0 if it has none (or is
/// not well formed), or `incomplete`.
std::size_t json_items_offset(std::string_view text);

}  // namespace koord::doc
