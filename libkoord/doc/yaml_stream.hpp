#pragma once

#include <optional>

#include "doc/input.hpp"
#include "doc/read.hpp"

namespace koord::doc {

/// Reads the rest of `input` as YAML documents, resolving scalars, aliases and merge keys as kubectl does.
void read_yaml_documents(Input& input, const Sink& sink);

/// The whole tree, in `arena`. Nothing unless `input` is exactly one document.
std::optional<Value> read_only_yaml_document(Input& input, std::string_view unwanted_key, AliasCount& aliases,
                                             Arena& arena);

}  // namespace koord::doc
