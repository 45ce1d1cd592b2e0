// Source: adjtimex(2) (kernel/time/ntp.c).

#include <sys/timex.h>

#include <cmath>

#include "health/checks/check.hpp"

namespace koord::health {
namespace {

class ClockSync final : public Check {
 public:
  explicit ClockSync(CheckOptions& options) : thresholds_(options.take_thresholds()) {}

  Readings run(NodeView& node) const override {
    if (!node.is_live()) return skipped("a captured tree has no clock");
    timex clock{};  // with no modes set, the call only reads
    if (::adjtimex(&clock) < 0) cannot_read({errno, "adjtimex"});
    if ((clock.status & STA_UNSYNC) != 0) return {{.status = Status::warning, .text = "the clock is not synchronised"}};
    const double units_per_ms = (clock.status & STA_NANO) != 0 ? 1e6 : 1e3;
    const double offset_ms = std::abs(static_cast<double>(clock.offset)) / units_per_ms;
    const std::string text = "synchronised, with an offset of " + value_text(offset_ms, Unit::milliseconds);
    return {judged(thresholds_, "", offset_ms, text)};
  }

 private:
  Thresholds thresholds_;
};

}  // namespace

extern const CheckKind clock_sync_check = {
    .name = "clockSync",
    .summary = "Whether the clock is synchronised, and its offset",
    .unit = Unit::milliseconds,
    .default_thresholds = {.warning = 50},
    .make = make_check<ClockSync>,
};

}  // namespace koord::health
