#include "health/model/silence.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/timestamp.hpp"

namespace koord::health {

Silence Silence::decode(const doc::Field& field) {
  field.allow_only({"until", "reason", "reopensNode"});
  const doc::Field reason = field["reason"];
  // The number of a ticket is a reason too.
  const std::string_view words = reason.type() == doc::Type::number ? reason.value().spelling() : reason.string();
  Silence silence{.until = field["until"].timestamp(),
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

void check_silence_reason(std::string_view reason, const Place& place) {
  constexpr std::size_t most_bytes = 200;
  if (trim(reason).empty()) throw Error::bad_input("must say why the check is silenced", place);
  if (reason.size() > most_bytes) throw Error::bad_input(fmt::format("may have at most {} bytes", most_bytes), place);
}

}  // namespace koord::health
