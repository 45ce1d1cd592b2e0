#include "health/model/trend.hpp"

#include <algorithm>
#include <span>

#include "base/text.hpp"

namespace koord::health {
namespace {

/// Whether a result failed to read what was critical before. Losing sight of a fault is not a recovery, but a hung
/// mount must not keep pods away on account of another disk that has since been cleared.
bool has_lost_sight_of_culprit(const Result& result, const Trend& trend) {
  return std::ranges::any_of(result.readings, [&](const Reading& reading) {
    if (reading.status != Status::unknown) return false;
    return reading.subject.empty() || std::ranges::count(trend.culprits, printable(reading.subject)) > 0;
  });
}

std::vector<std::string> critical_subjects(const Result& result) {
  std::vector<std::string> subjects;
  for (const Reading& reading : result.readings) {
    if (reading.status == Status::critical) subjects.push_back(printable(reading.subject));
  }
  return subjects;
}

/// The settled status rises to what the last sweeps all reached, and falls to what none of them passed.
void move_settled_status(Trend& trend, SweepsInARow needed) {
  const std::span<const Status> recent = trend.recent;
  if (std::ssize(recent) >= needed.to_worsen) {
    const Status at_least = std::ranges::min(recent.last(needed.to_worsen), {}, severity);
    trend.settled = worse_of(trend.settled.value_or(at_least), at_least);
  }
  if (trend.settled && std::ssize(recent) >= needed.to_recover) {
    const Status at_most = std::ranges::max(recent.last(needed.to_recover), {}, severity);
    trend.settled = better_of(*trend.settled, at_most);
  }
}

void add_to_trend(Trend& trend, const Result& result, SweepsInARow needed) {
  const Status seen = worse_of(result.status(), Status::ok);
  if (seen == Status::critical) trend.culprits = critical_subjects(result);
  const bool is_blind = trend.settled == Status::critical && has_lost_sight_of_culprit(result, trend);
  trend.recent.push_back(is_blind ? Status::critical : seen);
  const std::int64_t excess = std::ssize(trend.recent) - std::max(needed.to_worsen, needed.to_recover);
  if (excess > 0) trend.recent.erase(trend.recent.begin(), trend.recent.begin() + excess);

  if (!trend.settled && seen != Status::critical) trend.settled = seen;
  move_settled_status(trend, needed);
  if (result.reports_events && seen != Status::unknown) trend.settled = worse_of(trend.settled.value_or(seen), seen);
  if (trend.settled == seen || trend.message.empty()) trend.message = result.message();
  if (trend.settled == Status::ok) trend.message.clear();
}

}  // namespace

bool SettledVerdict::closes_node() const { return std::ranges::any_of(problems, &Problem::keeps_pods_away); }

std::string SettledVerdict::reason_to_close() const {
  std::vector<std::string> reasons;
  for (const Problem& problem : problems) {
    if (problem.keeps_pods_away()) reasons.push_back(problem.check + ": " + problem.message);
  }
  return join(reasons, "; ");
}

SettledVerdict settle(Trends& trends, const Report& report, SweepsInARow needed) {
  std::erase_if(trends,
                [&](const auto& entry) { return std::ranges::count(report.results, entry.first, &Result::name) == 0; });
  SettledVerdict verdict;
  for (const Result& result : report.results) {
    Trend& trend = trends[result.name];
    add_to_trend(trend, result, needed);
    if (!trend.settled) {
      verdict.decided = false;
    } else if (is_problem(*trend.settled)) {
      verdict.problems.push_back(
          {result.name, *trend.settled, result.closes_node, trend.message, result.silence, result.measures_load});
    }
  }
  std::ranges::stable_sort(verdict.problems, std::greater(), [](const SettledVerdict::Problem& problem) {
    return std::pair(problem.counts(), urgency(problem.status, problem.closes_node, problem.measures_load));
  });
  return verdict;
}

}  // namespace koord::health
