#include "health/trend.hpp"

#include <algorithm>
#include <span>

#include "base/text.hpp"

namespace koord::health {
namespace {

/// Whether an `unknown` result failed to read what was critical before. Losing sight of a fault is not a recovery, but
/// a hung mount must not keep the node closed for another disk that has since been cleared.
bool hides_culprit(const Result& result, const Trend& trend) {
  return std::ranges::any_of(result.readings, [&](const Reading& reading) {
    return reading.status == Status::unknown &&
           (reading.subject.empty() || std::ranges::count(trend.culprits, printable(reading.subject)) > 0);
  });
}

void record(Trend& trend, const Result& result, Patience patience) {
  const Status seen = std::max(result.status(), Status::ok);
  if (seen == Status::critical) {
    trend.culprits.clear();
    for (const Reading& reading : result.readings) {
      if (reading.status == Status::critical) trend.culprits.push_back(printable(reading.subject));
    }
  }
  const bool blind = trend.settled == Status::critical && hides_culprit(result, trend);
  trend.recent.push_back(blind ? Status::critical : seen);
  const std::int64_t excess = std::ssize(trend.recent) - std::max(patience.to_worsen, patience.to_recover);
  if (excess > 0) trend.recent.erase(trend.recent.begin(), trend.recent.begin() + excess);

  if (!trend.settled && seen != Status::critical) trend.settled = seen;
  const std::span<const Status> recent = trend.recent;
  if (std::ssize(recent) >= patience.to_worsen) {
    const Status at_least = std::ranges::min(recent.last(patience.to_worsen));
    trend.settled = std::max(trend.settled.value_or(at_least), at_least);
  }
  if (trend.settled && std::ssize(recent) >= patience.to_recover) {
    trend.settled = std::min(*trend.settled, std::ranges::max(recent.last(patience.to_recover)));
  }
  if (trend.settled == seen || trend.message.empty()) trend.message = result.message();
  if (trend.settled == Status::ok) trend.message.clear();
}

}  // namespace

std::string SettledVerdict::reason_to_close() const {
  std::vector<std::string> reasons;
  for (const Problem& problem : problems) {
    if (problem.status == Status::critical && problem.closes_node)
      reasons.push_back(problem.check + ": " + problem.message);
  }
  return join(reasons, "; ");
}

SettledVerdict settle(std::map<std::string, Trend>& trends, const Report& report, Patience patience) {
  std::erase_if(trends,
                [&](const auto& entry) { return std::ranges::count(report.results, entry.first, &Result::name) == 0; });
  SettledVerdict verdict;
  for (const Result& result : report.results) {
    Trend& trend = trends[result.name];
    record(trend, result, patience);
    if (!trend.settled) verdict.decided = false;
    if (trend.settled > Status::ok)
      verdict.problems.push_back({result.name, *trend.settled, result.closes_node, trend.message});
  }
  std::ranges::stable_sort(verdict.problems, std::greater(), &SettledVerdict::Problem::status);
  return verdict;
}

}  // namespace koord::health
