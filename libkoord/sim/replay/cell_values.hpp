#pragma once

#include <string>
#include <string_view>

#include "base/duration.hpp"

/// Numbers and times as people type them into a spreadsheet, and as it saves them. Each function throws a bad-input
/// Error without a place, also for a text that could mean two things.
namespace koord::sim {

/// No time of a replay is a later date, and nothing in it runs for longer.
constexpr std::chrono::seconds latest_date = std::chrono::sys_days(std::chrono::year(2200) / 1 / 1).time_since_epoch();
constexpr std::chrono::seconds longest_task = std::chrono::hours(10 * 365 * 24);

/// `separator` is the file's. Only where that is no comma does a number have a decimal comma, which becomes a point.
std::string with_decimal_point(std::string_view text, char separator);

/// A number of seconds, Go's "1h30m", or "1:30:00".
Duration duration_in_cell(std::string_view text, char separator);

struct CellTime {
  /// Since 1970 for a date, and otherwise since the trace began.
  Duration time;
  bool is_date;
};

/// A duration, or a date with the year first or in the form 31.12.2025, with or without a time. A date without a zone
/// is in UTC, and a number of 100,000,000 or more is Unix time.
CellTime time_in_cell(std::string_view text, char separator);

}  // namespace koord::sim
