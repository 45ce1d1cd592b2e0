#pragma once

#include <optional>

#include "doc/input.hpp"
#include "doc/read.hpp"

namespace koord::doc {

/// Reads JSON documents for as long as the input holds them, and leaves the rest in `input`. If the rest looks like
/// JSON but is not, returns why: it may still be YAML.
std::optional<Error> read_json_documents(Input& input, const Sink& sink);

}  // namespace koord::doc
