#pragma once

#include "health/state.hpp"

/// A verdict that one odd sample cannot change: what the device plugin, the Node's condition and the taint follow.
namespace koord::health {

/// How many samples in a row it takes for a check's settled status to change.
struct Patience {
  std::int64_t to_worsen = 3;
  std::int64_t to_recover = 2;
};

struct SettledVerdict {
  struct Problem {
    std::string check;
    Status status = Status::warning;
    bool closes_node = false;
    std::string message;
  };

  /// False at the start, while a check has been critical in every sample but not yet for long enough.
  bool decided = true;
  std::vector<Problem> problems;  // worst first

  Status status() const { return problems.empty() ? Status::ok : problems.front().status; }
  /// Why no new pods should come, or empty if they may.
  std::string reason_to_close() const;
};

/// Adds `report` to the trends, and forgets the checks that are not in it.
SettledVerdict settle(std::map<std::string, Trend>& trends, const Report& report, Patience patience);

}  // namespace koord::health
