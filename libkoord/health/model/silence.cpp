#include "health/model/silence.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/timestamp.hpp"

namespace koord::health {

Silence Silence::decode(const doc::Field& field) {
  field.allow_only({"until", "reason", "reopensNode"});
  const doc::Field until = field["until"];
  const doc::Field reason = field["reason"];
  // The number of a ticket is a reason too.
  const std::string_view words = reason.type() == doc::Type::number ? reason.value().spelling() : reason.string();
  Silence silence{.until = parse_silence_end(until.string(), until.place()),
                  .reason = std::string(trim(words)),
                  .reopens_node = field["reopensNode"].boolean(false)};
  check_silence_reason(silence.reason, reason.place());
  return silence;
}

void Silence::encode(doc::Writer& json) const {
  json.begin_object(true).member("until", timestamp_text(until)).member("reason", reason);
  json.member("reopensNode", reopens_node).end();
}

std::string Silence::text() const { return fmt::format("silenced until {}: {}", timestamp_text(until), reason); }

std::string with_silence(const std::string& message, const std::optional<Silence>& silence) {
  return silence ? fmt::format("{} ({})", message, silence->text()) : message;
}

std::int64_t parse_silence_end(std::string_view text, const Place& place) {
  std::string time(trim(text));
  std::ranges::replace(time, ' ', 'T');
  if (const std::optional<std::int64_t> seconds = parse_timestamp(time)) return *seconds;
  throw Error::bad_input("is not a time", place,
                         "write it like 2030-01-31T08:00:00Z, or with an offset such as +01:00");
}

void check_silence_reason(std::string_view reason, const Place& place) {
  constexpr std::size_t most_bytes = 200;
  if (trim(reason).empty()) throw Error::bad_input("must say why the check is silenced", place);
  if (reason.size() > most_bytes) throw Error::bad_input(fmt::format("may have at most {} bytes", most_bytes), place);
}

}  // namespace koord::health
