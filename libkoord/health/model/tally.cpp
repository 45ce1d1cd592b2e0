#include "health/model/tally.hpp"

#include <algorithm>

namespace koord::health {
namespace {

enum TallyPlace : std::size_t { last_value_place = 0, read_at_place = 1, first_event_place = 2 };

/// Events this close together share a pair, which bounds a tally's size however often it is read.
constexpr std::uint64_t most_pairs = 30;

std::uint64_t whole_seconds(Duration duration) {
  return std::chrono::duration_cast<std::chrono::seconds>(duration).count();
}

bool has_been_read(const Tally& tally) { return tally.size() >= first_event_place; }

bool is_recent(std::uint64_t second, Lookback lookback) {
  const std::uint64_t now = whole_seconds(lookback.since_boot);
  return second <= now && now - second <= whole_seconds(lookback.length);
}

void add_events(Tally& tally, std::uint64_t value, std::uint64_t events, Lookback lookback) {
  const std::uint64_t now = whole_seconds(lookback.since_boot);
  const std::uint64_t length = whole_seconds(lookback.length);
  const std::uint64_t unseen = now - std::min(now, has_been_read(tally) ? tally[read_at_place] : 0);
  if (unseen > length) events = static_cast<std::uint64_t>(static_cast<long double>(events) * length / unseen);

  Tally renewed = {value, now};
  for (std::size_t i = first_event_place; i + 1 < tally.size(); i += 2) {
    if (is_recent(tally[i], lookback)) renewed.insert(renewed.end(), {tally[i], tally[i + 1]});
  }
  if (renewed.size() > first_event_place && now - renewed[renewed.size() - 2] <= length / most_pairs) {
    renewed.back() += events;
  } else if (events > 0) {
    renewed.insert(renewed.end(), {now, events});
  }
  tally = std::move(renewed);
}

}  // namespace

std::uint64_t count_recent_rise(Tally& tally, std::uint64_t counter, Lookback lookback) {
  const std::uint64_t before = has_been_read(tally) ? tally[last_value_place] : 0;
  // A counter that fell has started again.
  add_events(tally, counter, counter >= before ? counter - before : counter, lookback);
  return count_recent(tally, lookback);
}

std::uint64_t count_recent_changes(Tally& tally, std::uint64_t value, Lookback lookback) {
  const bool has_changed = has_been_read(tally) && tally[last_value_place] != value;
  add_events(tally, value, has_changed ? 1 : 0, lookback);
  return count_recent(tally, lookback);
}

std::uint64_t count_recent(const Tally& tally, Lookback lookback) {
  std::uint64_t events = 0;
  for (std::size_t i = first_event_place; i + 1 < tally.size(); i += 2) {
    if (is_recent(tally[i], lookback)) events += tally[i + 1];
  }
  return events;
}

bool was_read_within(const Tally& tally, Lookback lookback) {
  return has_been_read(tally) && is_recent(tally[read_at_place], lookback);
}

}  // namespace koord::health
