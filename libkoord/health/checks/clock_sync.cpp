#include <sys/timex.h>

#include <cmath>

#include "health/sweep.hpp"

namespace koord::health {
namespace {

Readings run(Sweep& sweep, const Settings& settings) {
  if (!sweep.is_live()) return skipped("a captured tree has no clock");
  timex clock{};  // with no modes set, the call only reads
  if (::adjtimex(&clock) < 0) cannot_read({errno, "adjtimex"});
  if ((clock.status & STA_UNSYNC) != 0) return {{.status = Status::warning, .text = "the clock is not synchronised"}};
  const double offset_ms = std::abs(static_cast<double>(clock.offset)) / ((clock.status & STA_NANO) != 0 ? 1e6 : 1e3);
  return {
      settings.judge("", offset_ms, "synchronised, with an offset of " + value_text(offset_ms, Unit::milliseconds))};
}

}  // namespace

extern const Check clock_sync_check = {.name = "clockSync",
                                       .summary = "Whether the clock is synchronised, and its offset",
                                       .unit = Unit::milliseconds,
                                       .limits = {50},
                                       .keys = limit_keys,
                                       .run = run};

}  // namespace koord::health
