#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "health/model/silence.hpp"
#include "health/model/status.hpp"
#include "health/model/wording.hpp"

namespace koord::health {

struct Thresholds {
  std::optional<double> warning;
  std::optional<double> critical;
  bool low_is_bad = false;

  /// A value must pass a threshold, not just reach it.
  Status status_of(double value) const;
};

/// What a check found out about one thing.
struct Reading {
  std::string subject;  // a mount, a device, a user; empty for the node as a whole
  Status status = Status::ok;
  std::optional<double> value;
  std::string text;
  Thresholds thresholds;  // that the value was judged by
  /// Set if the value comes from a user's command: the unit that it gave, which may be empty. Reports pass such a
  /// value on with all its digits.
  std::optional<std::string> command_unit;
};
using Readings = std::vector<Reading>;

/// A reading whose status follows from its value.
Reading judged(const Thresholds& thresholds, std::string subject, double value, std::string text);

void sort_worst_first(Readings& readings);

/// What one check found.
struct Result {
  std::string name;
  Unit unit = Unit::count;
  /// While it is critical, the taint and the device plugin keep new pods away.
  bool closes_node = false;
  Readings readings;  // worst first, and never empty
  /// Its findings are events, which the next sweep may no longer see, so they need no confirming.
  bool reports_events = false;
  bool measures_load = false;
  /// Set while one lasts, even if the check passes.
  std::optional<Silence> silence;

  Status status() const { return readings.front().status; }
  bool keeps_pods_away() const { return closes_node && status() == Status::critical; }
  /// It has a problem, which the report shows but does not count.
  bool is_silenced() const { return silence && is_problem(status()); }
  /// The worst reading that has a value, or null.
  const Reading* measured() const;
  /// That reading's value, with its unit. There must be one.
  std::string measured_text() const;
  /// One line that names the first few subjects with a problem, or else the one that is nearest to its threshold.
  std::string message() const;
  std::string message_with_silence() const { return with_silence(message(), silence); }
};

/// What one sweep found. A sweep is one run of all the checks that are on.
struct Report {
  std::int64_t time = 0;  // seconds since 1970
  std::vector<Result> results;

  /// The worst of the results, where a silenced one counts as `ok`.
  Status status() const;
  /// The results that are worse than `ok` and not silenced, in the order of urgency().
  std::vector<const Result*> problems() const;
  /// "1 critical, 17 ok, 4 skipped, 1 silenced"
  std::string tally() const;
};

}  // namespace koord::health
