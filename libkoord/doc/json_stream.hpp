#pragma once

#include "doc/input.hpp"
#include "doc/read.hpp"

namespace koord::doc {

/// Reads JSON documents for as long as the input holds them, and leaves the rest in `input`.
void read_json_documents(Input& input, const Sink& sink);

}  // namespace koord::doc
