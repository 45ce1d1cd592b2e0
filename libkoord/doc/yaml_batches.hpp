#pragma once

#include <optional>

#include "doc/input.hpp"
#include "doc/read.hpp"

namespace koord::doc {

/// If the input starts with a long list in block style, as kubectl writes it, this calls the sink's `on_list_start`,
/// reads the items on all cores and delivers them in order. It stops before the last item, and before any that has a
/// fault, an anchor or an alias. The input is left as it was, but for the lines of the items that were delivered.
std::optional<MissingLines> read_yaml_batches(Input& input, const Sink& sink, AliasCount& aliases);

}  // namespace koord::doc
