#include <algorithm>

#include "base/text.hpp"
#include "health/reports/reports.hpp"

namespace koord::health {
namespace {

std::string headline(const Report& report) {
  const std::vector<const Result*> problems = report.problems();
  if (problems.empty()) return report.tally();
  const std::string others = problems.size() > 1 ? fmt::format(" (+{} more)", problems.size() - 1) : "";
  return problems.front()->name + others + ": " + without_bars(problems.front()->message());
}

std::string performance_item(const Result& result, const Reading& reading) {
  const auto range = [&](std::optional<double> limit) {
    return !limit ? "" : number_text(*limit) + (reading.limits.low_is_bad ? ":" : "");
  };
  std::string item = fmt::format("{}={};{};{}", result.name, value_text(*reading.value, result.unit),
                                 range(reading.limits.warning), range(reading.limits.critical));
  item.erase(item.find_last_not_of(';') + 1);
  return item;
}

}  // namespace

std::string without_bars(std::string_view text) { return join(split(printable(text), "|"), "\\x7c"); }

std::string shortened(std::string text, std::size_t bytes) {
  constexpr std::string_view mark = "...";
  if (text.size() <= bytes) return text;
  std::size_t end = bytes - mark.size();
  while (end > 0 && (text[end] & 0xc0) == 0x80) --end;
  return text.erase(end).append(mark);
}

std::string shouted(Status status) {
  std::string word(status_name(status));
  std::ranges::transform(word, word.begin(), [](char letter) { return static_cast<char>(letter - 'a' + 'A'); });
  return word;
}

void write_nagios(Output& out, const Report& report) {
  std::vector<std::string> items;
  for (const Result& result : report.results) {
    if (const Reading* measured = result.measured()) items.push_back(performance_item(result, *measured));
  }
  const Status status = report.status() == Status::skipped ? Status::unknown : report.status();
  out.print("HEALTH {}: {}{}{}\n", shouted(status), shortened(headline(report), 200), items.empty() ? "" : " | ",
            join(items, " "));
  for (const Result* problem : report.problems()) {
    out.print("{} {}: {}\n", shouted(problem->status()), problem->name, without_bars(problem->message()));
  }
}

void write_npd(Output& out, const Report& report) { out.print("{}\n", shortened(headline(report), 79)); }

}  // namespace koord::health
