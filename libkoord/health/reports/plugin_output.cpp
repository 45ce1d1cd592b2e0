#include "base/text.hpp"
#include "health/reports/reports.hpp"

namespace koord::health {
namespace {

/// `text` made printable, and without the bar that to Nagios starts the performance data.
std::string without_bars(std::string_view text) { return join(split(printable(text), "|"), "\\x7c"); }

std::string headline(const Report& report) {
  const std::vector<const Result*> problems = report.problems();
  if (problems.empty()) return report.tally();
  const std::string others = problems.size() > 1 ? fmt::format(" (+{} more)", problems.size() - 1) : "";
  return problems.front()->name + others + ": " + without_bars(problems.front()->message());
}

/// "NAME=VALUE;WARNING;CRITICAL". A range that ends in a colon alerts below its number.
std::string performance_item(const Result& result) {
  const Thresholds& thresholds = result.measured()->thresholds;
  const auto range = [&](std::optional<double> threshold) {
    return !threshold ? "" : number_text(*threshold) + (thresholds.low_is_bad ? ":" : "");
  };
  std::string item = fmt::format("{}={};{};{}", result.name, result.measured_text(), range(thresholds.warning),
                                 range(thresholds.critical));
  item.erase(item.find_last_not_of(';') + 1);
  return item;
}

}  // namespace

void write_nagios(Output& out, const Report& report) {
  std::vector<std::string> items;
  for (const Result& result : report.results) {
    if (result.measured() != nullptr) items.push_back(performance_item(result));
  }
  out.print("HEALTH {}: {}{}{}\n", upper_case_name(report.status()), shortened(headline(report), 200),
            items.empty() ? "" : " | ", join(items, " "));
  for (const Result* problem : report.problems()) {
    out.print("{} {}: {}\n", upper_case_name(problem->status()), problem->name, without_bars(problem->message()));
  }
}

void write_npd(Output& out, const Report& report) { out.print("{}\n", shortened(headline(report), 79)); }

void write_nagios_failure(Output& out, std::string_view why) { out.print("HEALTH UNKNOWN: {}\n", without_bars(why)); }

void write_npd_failure(Output& out, std::string_view why) { out.print("{}\n", without_bars(why)); }

}  // namespace koord::health
