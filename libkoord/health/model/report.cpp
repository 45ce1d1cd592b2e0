#include "health/model/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <tuple>

#include "base/text.hpp"

namespace koord::health {
namespace {

/// The shortest text without an exponent that reads back as the same number.
std::string exact_number_text(double value) {
  char digits[400];  // enough for any double
  const char* end = std::to_chars(digits, digits + sizeof digits, value, std::chars_format::fixed).ptr;
  return std::string(digits, end - digits);
}

}  // namespace

Status Thresholds::status_of(double value) const {
  const auto passes = [&](std::optional<double> threshold) {
    return threshold && (low_is_bad ? value < *threshold : value > *threshold);
  };
  if (passes(critical)) return Status::critical;
  return passes(warning) ? Status::warning : Status::ok;
}

Reading judged(const Thresholds& thresholds, std::string subject, double value, std::string text) {
  return {std::move(subject), thresholds.status_of(value), value, std::move(text), thresholds};
}

void sort_worst_first(Readings& readings) {
  const auto badness = [](const Reading& reading) {
    const double value = reading.value.value_or(0);
    return std::tuple(severity(reading.status), reading.value.has_value(),
                      reading.thresholds.low_is_bad ? -value : value);
  };
  std::ranges::stable_sort(readings, std::greater(), badness);
}

const Reading* Result::measured() const {
  const auto found = std::ranges::find_if(readings, [](const Reading& reading) { return reading.value.has_value(); });
  return found == readings.end() ? nullptr : &*found;
}

std::string Result::measured_text() const {
  const Reading& reading = *measured();
  if (reading.command_unit) return exact_number_text(*reading.value) + *reading.command_unit;
  return value_text(*reading.value, unit);
}

std::string Result::message() const {
  const std::size_t problems = std::ranges::count_if(readings, is_problem, &Reading::status);
  std::string text = readings.front().text;
  for (std::size_t i = 1; i < std::min(problems, most_named); ++i) text += "; " + readings[i].text;
  if (problems > most_named) text += fmt::format("; and {} more", problems - most_named);
  return text;
}

Status Report::status() const {
  Status worst = Status::skipped;
  for (const Result& result : results) worst = worse_of(worst, result.is_silenced() ? Status::ok : result.status());
  return worst;
}

std::vector<const Result*> Report::problems() const {
  std::vector<const Result*> found;
  for (const Result& result : results) {
    if (is_problem(result.status()) && !result.is_silenced()) found.push_back(&result);
  }
  std::ranges::stable_sort(found, std::greater(), [](const Result* result) {
    return urgency(result->status(), result->closes_node, result->measures_load);
  });
  return found;
}

std::string Report::tally() const {
  std::vector<std::string> parts;
  for (const Status status : all_statuses) {
    const auto count = std::ranges::count_if(
        results, [&](const Result& result) { return result.status() == status && !result.is_silenced(); });
    if (count > 0) parts.insert(parts.begin(), fmt::format("{} {}", count, status_name(status)));
  }
  const auto silenced = std::ranges::count_if(results, &Result::is_silenced);
  if (silenced > 0) parts.push_back(fmt::format("{} silenced", silenced));
  return join(parts, ", ");
}

}  // namespace koord::health
