#pragma once

#include "doc/input.hpp"
#include "doc/read.hpp"

namespace koord::doc {

/// Reads the items of a long list on all cores, and delivers them in order. `input` starts at an item. It is left at
/// the first one that this does not take: the last of the list, or one near a fault.
void read_json_batches(Input& input, const Sink& sink);

}  // namespace koord::doc
