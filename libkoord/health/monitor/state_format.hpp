#pragma once

#include "doc/writer.hpp"
#include "health/model/state.hpp"

/// A state as JSON: see koordctl-health-state(5).
namespace koord::health {

/// Whether the document says that it is a state of this release. Throws an Error if it is no object.
bool is_state_document(const doc::Field& root);
/// Whether `text` may be what a crash left of a state: its start, or its length in zero bytes.
bool looks_like_damaged_state(std::string_view text);

/// Throws an Error for a damaged one.
State decode_state(const doc::Field& root);
void encode_state(doc::Writer& json, const State& state);

}  // namespace koord::health
