#include "health/model/wording.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace koord::health {

std::string_view unit_symbol(Unit unit) {
  switch (unit) {
    case Unit::percent: return "%";
    case Unit::milliseconds: return "ms";
    case Unit::count:
    case Unit::number: return "";
  }
  return "";
}

std::string number_text(double value) {
  std::string text = fmt::format("{:.2f}", value);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string value_text(double value, Unit unit) { return number_text(value).append(unit_symbol(unit)); }

std::string name_the_most(std::vector<std::pair<std::string, std::uint64_t>> counts) {
  std::ranges::stable_sort(counts, [](const auto& a, const auto& b) { return a.second > b.second; });
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(counts.size(), most_named); ++i) {
    names.push_back(fmt::format("{} of {}", counts[i].second, counts[i].first));
  }
  const std::string rest = counts.size() > most_named ? " and " + counted(counts.size() - most_named, "other") : "";
  return join(names, ", ") + rest;
}

std::string shortened(std::string text, std::size_t bytes) {
  constexpr std::string_view ellipsis = "...";
  const auto is_continuation_byte = [](char byte) { return (byte & 0xc0) == 0x80; };
  if (text.size() <= bytes) return text;
  std::size_t end = bytes - ellipsis.size();
  while (end > 0 && is_continuation_byte(text[end])) --end;
  return text.erase(end).append(ellipsis);
}

}  // namespace koord::health
