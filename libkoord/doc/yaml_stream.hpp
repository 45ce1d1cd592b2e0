#pragma once

#include "doc/input.hpp"
#include "doc/read.hpp"

namespace koord::doc {

/// Reads the rest of `input` as YAML documents, resolving scalars, aliases and merge keys as kubectl does.
void read_yaml_documents(Input& input, const Sink& sink);

}  // namespace koord::doc
