#pragma once

#include <map>

#include "health/model/report.hpp"

/// A verdict that one odd sweep cannot change: what the device plugin, the Node's condition and the taint follow.
namespace koord::health {

/// A check's recent statuses.
struct Trend {
  /// Unset at the start, while every status has been critical but not yet for long enough.
  std::optional<Status> settled;
  std::vector<Status> recent;         // oldest first
  std::vector<std::string> culprits;  // the subjects that were last seen critical
  std::string message;                // from the last sweep that agreed with `settled`
};

/// By the name of the check.
using Trends = std::map<std::string, Trend>;

/// How many sweeps in a row it takes for a check's settled status to change, as a probe's failureThreshold and
/// successThreshold do.
struct SweepsInARow {
  std::int64_t to_worsen = 3;
  std::int64_t to_recover = 2;
};

struct SettledVerdict {
  struct Problem {
    std::string check;
    Status status = Status::warning;
    bool closes_node = false;
    std::string message;
    std::optional<Silence> silence;
    bool measures_load = false;

    bool keeps_pods_away() const { return closes_node && status == Status::critical; }
    /// What keeps pods away counts even in a silence, as the cluster must be told why its node is closed.
    bool counts() const { return !silence || keeps_pods_away(); }
  };

  /// False while some check has no settled status.
  bool decided = true;
  std::vector<Problem> problems;  // worst first, and those that do not count last

  Status status() const {
    return problems.empty() || !problems.front().counts() ? Status::ok : problems.front().status;
  }
  /// Whether new pods should stay away.
  bool closes_node() const;
  /// The checks that keep them away, with their messages.
  std::string reason_to_close() const;
};

/// Adds `report` to the trends, and forgets the checks that are not in it.
SettledVerdict settle(Trends& trends, const Report& report, SweepsInARow needed);

}  // namespace koord::health
