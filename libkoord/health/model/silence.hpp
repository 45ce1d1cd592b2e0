#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "doc/field.hpp"
#include "doc/writer.hpp"

namespace koord::health {

/// A time for which a check's findings are shown, but alert nobody.
struct Silence {
  std::int64_t until = 0;  // seconds since 1970
  std::string reason;
  /// The check keeps no pods away either. Otherwise its role stays, as a fault is no milder for being known.
  bool reopens_node = false;

  /// From {until, reason, reopensNode}, as a config and a state have it. Throws a bad-input Error.
  static Silence decode(const doc::Field& field);
  void encode(doc::Writer& json) const;

  bool holds_at(std::int64_t time) const { return time < until; }
  /// "silenced until TIME: REASON"
  std::string text() const;
};

/// By the name of the check.
using Silences = std::map<std::string, Silence>;

/// A check's `message`, followed by its silence if it has one.
std::string with_silence(const std::string& message, const std::optional<Silence>& silence);

/// An RFC 3339 time, with a T or with the space that people and `date` put there. Throws a bad-input Error at `place`.
std::int64_t parse_silence_end(std::string_view text, const Place& place);

/// Throws a bad-input Error at `place` for a reason that is blank, or too long for a Node's condition to quote.
void check_silence_reason(std::string_view reason, const Place& place);

}  // namespace koord::health
