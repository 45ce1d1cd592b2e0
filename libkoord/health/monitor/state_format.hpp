#pragma once

#include "doc/writer.hpp"
#include "health/model/state.hpp"

/// A state and its history as JSON: see koordctl-health-state(5).
namespace koord::health {

constexpr std::string_view state_kind = "HealthState";
constexpr std::string_view history_kind = "HealthHistory";

/// Whether the document says that it is of this kind and this release. Throws an Error if it is no object.
bool is_document_of(const doc::Field& root, std::string_view kind);
/// Whether `text` may be what a crash left of a file of this kind: its start, or its length in zero bytes.
bool looks_like_damaged(std::string_view text, std::string_view kind);

// The two decoders throw an Error for a damaged document.
State decode_state(const doc::Field& root);
void encode_state(doc::Writer& json, const State& state);
std::vector<StatusChange> decode_history(const doc::Field& root);
void encode_history(doc::Writer& json, const std::vector<StatusChange>& history);

}  // namespace koord::health
