#include "health/model/changes.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace koord::health {
namespace {

Findings findings_in(const Report& report) {
  Findings findings;
  for (const Result& result : report.results) {
    if (!is_problem(result.status())) continue;
    Finding& finding = findings[result.name];
    finding = {.status = result.status(), .is_silenced = result.is_silenced()};
    for (const Reading& reading : result.readings) {
      if (!is_problem(reading.status) || reading.subject.empty()) continue;
      finding.subjects.emplace(printable(reading.subject), reading.status);
    }
  }
  return findings;
}

Finding finding_of(const Findings& findings, const std::string& check) {
  const auto found = findings.find(check);
  return found == findings.end() ? Finding() : found->second;
}

/// The check's usual message names only its worst subjects, among which a new one need not be.
std::string change_message(const Result& result, const Finding& before, const Finding& now) {
  if (!is_problem(before.status) || !is_problem(now.status)) return result.message_with_silence();
  Result fresh = result;
  std::erase_if(fresh.readings, [&](const Reading& reading) {
    const auto known = before.subjects.find(printable(reading.subject));
    return !is_problem(reading.status) || (known != before.subjects.end() && known->second == reading.status);
  });
  std::vector<std::string> cleared;
  for (const auto& [subject, status] : before.subjects) {
    if (!now.subjects.contains(subject)) cleared.push_back(subject);
  }
  const std::string message = (fresh.readings.empty() ? result : fresh).message_with_silence();
  return cleared.empty() ? message : "no longer " + some_of(cleared, most_named) + "; " + message;
}

/// `now` holds the findings of `report`.
std::vector<StatusChange> changes_between(const Findings& before, const Findings& now, const Report& report) {
  std::vector<StatusChange> changes;
  for (const Result& result : report.results) {
    const Finding old_finding = finding_of(before, result.name);
    const Finding new_finding = finding_of(now, result.name);
    if (old_finding == new_finding) continue;
    changes.push_back({.time = report.time,
                       .check = result.name,
                       .was = old_finding.status,
                       .status = result.status(),
                       .closes_node = result.keeps_pods_away(),
                       .is_silenced = result.is_silenced(),
                       .message = change_message(result, old_finding, new_finding)});
  }
  for (const auto& [check, finding] : before) {
    if (std::ranges::count(report.results, check, &Result::name) > 0) continue;
    changes.push_back({.time = report.time,
                       .check = check,
                       .was = finding.status,
                       .status = Status::skipped,
                       .message = "the check no longer runs"});
  }
  std::ranges::stable_sort(changes, std::greater(), [&](const StatusChange& change) {
    const auto result = std::ranges::find(report.results, change.check, &Result::name);
    return urgency(change.status, change.closes_node, result != report.results.end() && result->measures_load);
  });
  return changes;
}

void drop_oldest_of_busiest_check(std::vector<StatusChange>& changes) {
  std::map<std::string, std::size_t> counts;
  for (const StatusChange& change : changes) ++counts[change.check];
  // Of equals, max_element gives the first, which is the oldest.
  changes.erase(
      std::ranges::max_element(changes, {}, [&](const StatusChange& change) { return counts[change.check]; }));
}

}  // namespace

std::vector<StatusChange> take_news(Findings& told, const Report& report) {
  Findings now = findings_in(report);
  std::vector<StatusChange> news = changes_between(told, now, report);
  // Nobody heard of a problem that came and went within a silence, so its end is no news either.
  std::erase_if(news, [](const StatusChange& change) {
    return change.is_silenced || (!is_problem(change.was) && !is_problem(change.status));
  });
  for (auto& [check, finding] : now) {
    if (finding.is_silenced) finding = {.status = finding_of(told, check).status, .is_silenced = true};
  }
  told = std::move(now);
  return news;
}

std::vector<StatusChange> take_changes(Findings& latest, const Report& report) {
  Findings now = findings_in(report);
  if (now == latest) return {};
  std::vector<StatusChange> changes = changes_between(latest, now, report);
  latest = std::move(now);
  return changes;
}

void add_to_history(std::vector<StatusChange>& history, const std::vector<StatusChange>& changes) {
  constexpr std::size_t most_changes = 100;
  constexpr std::size_t most_message_bytes = 300;
  for (const StatusChange& change : changes) {
    history.push_back(change);
    history.back().message = shortened(printable(change.message), most_message_bytes);
  }
  while (history.size() > most_changes) drop_oldest_of_busiest_check(history);
}

}  // namespace koord::health
