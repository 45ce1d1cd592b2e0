#include "sim/replay/cell_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/timestamp.hpp"

namespace koord::sim {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

bool is_all_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of(decimal_digits) == std::string_view::npos;
}

/// As in 1,200 or 1.200.
bool may_group_thousands(std::string_view text, char mark) {
  const std::size_t at = text.find(mark);
  return at >= 1 && at <= 3 && text.size() == at + 4 && text.front() != '0' && is_all_digits(text.substr(0, at)) &&
         is_all_digits(text.substr(at + 1));
}

/// In seconds, of "1:30:00" or "36:00:00.5".
std::optional<double> parse_clock_reading(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ":");
  if (parts.size() == 2 && is_all_digits(parts[0]) && is_all_digits(parts[1])) {
    throw Error::bad_input("could be hours and minutes, or minutes and seconds", {}, "write it as 1:30:00 or as 1h30m");
  }
  if (parts.size() != 3 || !is_all_digits(parts[0]) || !is_all_digits(parts[1])) return std::nullopt;
  const std::optional<double> hours = parse_real(parts[0]), minutes = parse_real(parts[1]),
                              seconds = parse_real(parts[2]);
  if (!hours || !minutes || !seconds || *minutes >= 60 || *seconds < 0 || *seconds >= 60) return std::nullopt;
  return (*hours * 60 + *minutes) * 60 + *seconds;
}

/// It may be negative.
std::optional<double> parse_seconds(std::string_view written, char separator) {
  const std::string text = with_decimal_point(written, separator);
  if (const std::optional<double> seconds = parse_real(text)) return seconds;
  if (const std::optional<Duration> time = parse_duration(text)) return std::chrono::duration<double>(*time).count();
  return parse_clock_reading(text);
}

/// To the microsecond, which a double still holds of a Unix time.
Duration duration_of_seconds(double seconds) { return std::chrono::microseconds(std::llround(seconds * 1e6)); }

/// "09:05:00Z" for "9:05", and for "9:05:00 AM" or "09:05:00 UTC". It passes on what it does not understand.
std::string full_time_of_day(std::string_view text) {
  if (text.empty()) return "00:00:00Z";
  const std::size_t clock_length = std::min(text.find_first_not_of("0123456789:."), text.size());
  const std::vector<std::string_view> parts = split(text.substr(0, clock_length), ":");
  std::string zone(trim(text.substr(clock_length)));
  if (parts.size() < 2 || parts.size() > 3 || parts[0].size() > 2 || !is_all_digits(parts[0])) return std::string(text);
  std::int64_t hour = *parse_integer(parts[0]);
  if (is_one_of(zone, {"AM", "PM"}) && hour >= 1 && hour <= 12) {
    hour = hour % 12 + (zone == "PM" ? 12 : 0);
    zone.clear();
  }
  if (zone.empty() || zone == "UTC") zone = "Z";
  // Databases write +01, and strftime +0100.
  if (zone.size() == 3) zone += ":00";
  if (zone.size() == 5) zone.insert(3, ":");
  return fmt::format("{:02}:{}:{}{}", hour, parts[1], parts.size() == 3 ? parts[2] : "00", zone);
}

/// Nothing for a text that does not start as a date does.
std::optional<std::int64_t> parse_date(std::string_view text) {
  const std::string_view day = text.substr(0, text.find_first_of(" T"));
  const std::size_t mark = day.find_first_not_of(decimal_digits);
  if (mark == std::string_view::npos || std::string_view("-/.").find(day[mark]) == std::string_view::npos)
    return std::nullopt;
  std::vector<std::string_view> parts = split(day, day.substr(mark, 1));
  if (parts.size() != 3 || !std::ranges::all_of(parts, is_all_digits)) return std::nullopt;
  if (day[mark] == '.' && parts[2].size() == 4) std::swap(parts[0], parts[2]);
  if (parts[0].size() != 4) {
    throw Error::bad_input("does not say whether the day or the month comes first", {},
                           "format the column as yyyy-mm-dd hh:mm:ss");
  }
  const std::string_view time = trim(text.substr(std::min(day.size() + 1, text.size())));
  const std::optional<std::int64_t> seconds =
      parse_timestamp(fmt::format("{}-{:0>2}-{:0>2}T{}", parts[0], parts[1], parts[2], full_time_of_day(time)));
  if (!seconds) throw Error::bad_input("is no valid date and time", {}, "write it as 2026-03-02 09:30:00");
  return seconds;
}

}  // namespace

std::string with_decimal_point(std::string_view text, char separator) {
  const bool has_comma = text.find(',') != std::string_view::npos;
  if (may_group_thousands(text, ',') || (separator == ';' && may_group_thousands(text, '.'))) {
    throw Error::bad_input("could have a decimal mark, or one between thousands", {},
                           "format the column without marks between thousands, and not with three decimals");
  }
  if (has_comma && separator == ',' && is_all_digits(text.substr(0, 1))) {
    throw Error::bad_input("has a comma in a number", {}, "write 1200.5, without marks between thousands");
  }
  std::string number(text);
  std::ranges::replace(number, ',', '.');
  return number;
}

Duration duration_in_cell(std::string_view text, char separator) {
  const std::optional<double> seconds = parse_seconds(text, separator);
  if (!seconds) throw Error::bad_input("is no duration", {}, "write seconds, 1h30m or 1:30:00; a day is 24h");
  if (*seconds < 0) throw Error::bad_input("is negative");
  if (*seconds > static_cast<double>(longest_task.count())) throw Error::bad_input("passes the limit of ten years");
  return duration_of_seconds(*seconds);
}

CellTime time_in_cell(std::string_view text, char separator) {
  constexpr double first_unix_time = 1e8;
  const std::optional<std::int64_t> date = parse_date(text);
  const std::optional<double> seconds = date ? static_cast<double>(*date) : parse_seconds(text, separator);
  if (!seconds) throw Error::bad_input("is no time", {}, "write seconds since the start, or 2026-03-02 09:30:00");
  if (*seconds < 0) throw Error::bad_input(date ? "is before 1970" : "is negative");
  if (*seconds > static_cast<double>(latest_date.count())) {
    throw Error::bad_input("is after the year 2199", {}, date ? "" : "a number counts seconds, not milliseconds");
  }
  const bool is_unix_time = !date && *seconds >= first_unix_time;
  if (is_unix_time && text.find("E+") != std::string_view::npos) {
    throw Error::bad_input("has lost digits to a spreadsheet's rounding", {},
                           "format the column as whole numbers, and save it again");
  }
  return {duration_of_seconds(*seconds), date || is_unix_time};
}

}  // namespace koord::sim
