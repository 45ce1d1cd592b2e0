#include "base/duration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace koord {
namespace {

constexpr std::int64_t second = 1'000'000'000;

struct Unit {
  std::string_view name;
  std::int64_t nanos;
};
constexpr Unit units[] = {{"ns", 1},     {"us", 1000},       {"µs", 1000},        {"ms", 1'000'000},
                          {"s", second}, {"m", 60 * second}, {"h", 3600 * second}};

std::string decimal(std::uint64_t nanos, std::uint64_t unit) {
  std::string text = fmt::format("{}.{:09}", nanos / unit, nanos % unit * (second / unit));
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

}  // namespace

std::optional<Duration> parse_duration(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text == "0") return Duration::zero();
  if (text.empty()) return std::nullopt;

  constexpr std::string_view numeric = "0123456789.";
  long double total = 0;
  while (!text.empty()) {
    const std::size_t unit_begin = std::min(text.find_first_not_of(numeric), text.size());
    const std::size_t unit_end = std::min(text.find_first_of(numeric, unit_begin), text.size());
    const auto amount = parse_real(text.substr(0, unit_begin));
    const std::string_view name = text.substr(unit_begin, unit_end - unit_begin);
    const Unit* unit = std::find_if(std::begin(units), std::end(units), [&](const Unit& u) { return u.name == name; });
    if (!amount || unit == std::end(units)) return std::nullopt;
    total += static_cast<long double>(*amount) * unit->nanos;
    text.remove_prefix(unit_end);
  }
  if (total >= INT64_MAX) return std::nullopt;
  return Duration(std::llround(negative ? -total : total));
}

std::string duration_text(Duration duration) {
  const std::string sign = duration.count() < 0 ? "-" : "";
  const std::uint64_t nanos = sign.empty() ? duration.count() : -static_cast<std::uint64_t>(duration.count());
  if (nanos == 0) return "0s";
  if (nanos < 1000) return fmt::format("{}{}ns", sign, nanos);
  if (nanos < 1'000'000) return sign + decimal(nanos, 1000) + "µs";
  if (nanos < second) return sign + decimal(nanos, 1'000'000) + "ms";
  const std::uint64_t minutes = nanos / (60 * second);
  std::string text = sign;
  if (minutes >= 60) text += fmt::format("{}h", minutes / 60);
  if (minutes > 0) text += fmt::format("{}m", minutes % 60);
  return text + decimal(nanos % (60 * second), second) + "s";
}

}  // namespace koord
