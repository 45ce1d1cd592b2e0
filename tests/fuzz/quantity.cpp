// Quantities, and the other scalars that Kubernetes writes as strings.
#include "base/quantity.hpp"

#include "base/duration.hpp"
#include "base/timestamp.hpp"
#include "target.hpp"

void koord::fuzz::quantity(std::string_view bytes) {
  if (const std::optional<Quantity> amount = Quantity::parse(bytes)) {
    require(Quantity::parse(amount->text()) == amount, "a quantity reads back");
    require(Quantity::parse(amount->rounded_to_millis().text()) == amount->rounded_to_millis(), "a rounded one too");
    require((amount->units() < 0) == amount->is_negative() && (amount->millis() < 0) == amount->is_negative(),
            "whole numbers keep the sign");
    require((*amount + *amount).is_negative() == amount->is_negative(), "a sum keeps the sign");
    require(!approximate_bytes(amount->units()).empty(), "any amount can be shown");
  }
  if (const std::optional<Duration> duration = parse_duration(bytes)) {
    require(parse_duration(duration_text(*duration)) == duration, "a duration reads back");
  }
  if (const std::optional<std::int64_t> seconds = parse_timestamp(bytes); seconds && *seconds >= 0) {
    constexpr std::int64_t year_10000 = 253'402'300'800;
    require(*seconds >= year_10000 || parse_timestamp(timestamp_text(*seconds)) == seconds, "a time reads back");
  }
}
