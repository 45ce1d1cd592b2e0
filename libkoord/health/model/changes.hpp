#pragma once

#include <map>

#include "health/model/report.hpp"

/// What differs from one sweep to another, for --on-change and `health history`.
namespace koord::health {

/// A check's problem without its figures, which differ at each sweep.
struct Finding {
  Status status = Status::ok;
  /// The subjects that have a problem, made printable. The node as a whole is not among them.
  std::map<std::string, Status> subjects;
  bool is_silenced = false;

  bool operator==(const Finding&) const = default;
};

/// By the name of the check. A check that passes or is skipped has none.
using Findings = std::map<std::string, Finding>;

/// The two statuses are the same if only the subjects changed, or a silence began or ended.
struct StatusChange {
  std::int64_t time = 0;  // seconds since 1970
  std::string check;
  Status was = Status::ok;
  Status status = Status::ok;
  /// The check is critical, and has that role.
  bool closes_node = false;
  bool is_silenced = false;
  std::string message;
};

/// What changed since a person was last told of `told`, in the order of a headline. It then updates `told`.
/// A silenced problem is left out, and is news again when its silence ends.
std::vector<StatusChange> take_news(Findings& told, const Report& report);

/// All that changed since the sweep that found `latest`. It then updates `latest`.
std::vector<StatusChange> take_changes(Findings& latest, const Report& report);

/// A history has its oldest change first, and is bounded in its length and in that of each message. Past the bound, the
/// check with the most changes loses its oldest, so one that flaps pushes out no rare fault.
void add_to_history(std::vector<StatusChange>& history, const std::vector<StatusChange>& changes);

}  // namespace koord::health
