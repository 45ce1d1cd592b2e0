#pragma once

#include <cstdint>
#include <vector>

#include "base/duration.hpp"

/// How often something has happened lately, from a figure that each sweep reads once.
namespace koord::health {

/// What is kept of one figure from sweep to sweep, and stored in the state: its last value and when that was read, and
/// then pairs of a time and a number of events. Times are seconds since the boot. It is empty before the first sweep.
using EventRecord = std::vector<std::uint64_t>;

/// The stretch of time that ends now.
struct Lookback {
  Duration since_boot{};
  Duration length{};
};

/// Adds the rise of a counter that began at 0 with the boot, and gives the events within `lookback`. Where the last
/// read, or else the boot, lies further back than that, the events since then are taken to be spread evenly.
std::uint64_t count_recent_rise(EventRecord& record, std::uint64_t counter, Lookback lookback);

/// The same for a value of which each change is one event.
std::uint64_t count_recent_changes(EventRecord& record, std::uint64_t value, Lookback lookback);

/// The events within `lookback`, when there is nothing to read.
std::uint64_t count_recent(const EventRecord& record, Lookback lookback);
bool was_read_within(const EventRecord& record, Lookback lookback);

}  // namespace koord::health
