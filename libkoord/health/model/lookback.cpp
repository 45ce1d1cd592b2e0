#include "health/model/lookback.hpp"

#include <algorithm>

namespace koord::health {
namespace {

enum RecordPlace : std::size_t { last_value_place = 0, read_at_place = 1, first_event_place = 2 };

/// Events this close together share a pair, which bounds a record's size however often it is read.
constexpr std::uint64_t most_pairs = 30;

std::uint64_t whole_seconds(Duration duration) {
  return std::chrono::duration_cast<std::chrono::seconds>(duration).count();
}

bool has_been_read(const EventRecord& record) { return record.size() >= first_event_place; }

bool is_recent(std::uint64_t second, Lookback lookback) {
  const std::uint64_t now = whole_seconds(lookback.since_boot);
  return second <= now && now - second <= whole_seconds(lookback.length);
}

void add_events(EventRecord& record, std::uint64_t value, std::uint64_t events, Lookback lookback) {
  const std::uint64_t now = whole_seconds(lookback.since_boot);
  const std::uint64_t length = whole_seconds(lookback.length);
  const std::uint64_t unseen = now - std::min(now, has_been_read(record) ? record[read_at_place] : 0);
  if (unseen > length) events = static_cast<std::uint64_t>(static_cast<long double>(events) * length / unseen);

  EventRecord renewed = {value, now};
  for (std::size_t i = first_event_place; i + 1 < record.size(); i += 2) {
    if (is_recent(record[i], lookback)) renewed.insert(renewed.end(), {record[i], record[i + 1]});
  }
  if (renewed.size() > first_event_place && now - renewed[renewed.size() - 2] <= length / most_pairs) {
    renewed.back() += events;
  } else if (events > 0) {
    renewed.insert(renewed.end(), {now, events});
  }
  record = std::move(renewed);
}

}  // namespace

std::uint64_t count_recent_rise(EventRecord& record, std::uint64_t counter, Lookback lookback) {
  const std::uint64_t before = has_been_read(record) ? record[last_value_place] : 0;
  // A counter that fell has started again.
  add_events(record, counter, counter >= before ? counter - before : counter, lookback);
  return count_recent(record, lookback);
}

std::uint64_t count_recent_changes(EventRecord& record, std::uint64_t value, Lookback lookback) {
  const bool has_changed = has_been_read(record) && record[last_value_place] != value;
  add_events(record, value, has_changed ? 1 : 0, lookback);
  return count_recent(record, lookback);
}

std::uint64_t count_recent(const EventRecord& record, Lookback lookback) {
  std::uint64_t events = 0;
  for (std::size_t i = first_event_place; i + 1 < record.size(); i += 2) {
    if (is_recent(record[i], lookback)) events += record[i + 1];
  }
  return events;
}

bool was_read_within(const EventRecord& record, Lookback lookback) {
  return has_been_read(record) && is_recent(record[read_at_place], lookback);
}

}  // namespace koord::health
