#include "health/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/text.hpp"

namespace koord::health {

std::string_view status_name(Status status) {
  constexpr std::string_view names[] = {"skipped", "ok", "warning", "unknown", "critical"};
  return names[static_cast<int>(status)];
}

std::string_view unit_symbol(Unit unit) { return unit == Unit::percent ? "%" : unit == Unit::milliseconds ? "ms" : ""; }

std::string number_text(double value) {
  std::string text = fmt::format("{:.2f}", value);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string value_text(double value, Unit unit) { return number_text(value).append(unit_symbol(unit)); }

Status Limits::judge(double value) const {
  const auto passes = [&](std::optional<double> limit) {
    return limit && (low_is_bad ? value < *limit : value > *limit);
  };
  return passes(critical) ? Status::critical : passes(warning) ? Status::warning : Status::ok;
}

const Reading* Result::measured() const {
  const auto found = std::ranges::find_if(readings, [](const Reading& reading) { return reading.value.has_value(); });
  return found == readings.end() ? nullptr : &*found;
}

std::string Result::message() const {
  constexpr std::size_t most_named = 3;
  const std::size_t problems =
      std::ranges::count_if(readings, [](const Reading& reading) { return reading.status > Status::ok; });
  std::string text = readings.front().text;
  for (std::size_t i = 1; i < std::min(problems, most_named); ++i) text += "; " + readings[i].text;
  if (problems > most_named) text += fmt::format("; and {} more", problems - most_named);
  return text;
}

void rank(Readings& readings) {
  const auto badness = [](const Reading& reading) {
    return std::tuple(reading.status, reading.value.has_value(),
                      reading.value.value_or(0) * (reading.limits.low_is_bad ? -1 : 1));
  };
  std::ranges::stable_sort(readings, [&](const Reading& a, const Reading& b) { return badness(a) > badness(b); });
}

Status Report::status() const {
  Status worst = Status::skipped;
  for (const Result& result : results) worst = std::max(worst, result.status());
  return worst;
}

std::vector<const Result*> Report::problems() const {
  std::vector<const Result*> found;
  for (const Status status : {Status::critical, Status::unknown, Status::warning}) {
    for (const Result& result : results) {
      if (result.status() == status) found.push_back(&result);
    }
  }
  return found;
}

std::string Report::tally() const {
  std::vector<std::string> parts;
  for (const Status status : all_statuses) {
    const auto count = std::ranges::count(results, status, &Result::status);
    if (count > 0) parts.insert(parts.begin(), fmt::format("{} {}", count, status_name(status)));
  }
  return parts.empty() ? "every check is off" : join(parts, ", ");
}

}  // namespace koord::health
