#pragma once

#include <map>

#include "base/duration.hpp"
#include "health/verdict.hpp"

namespace koord::health {

/// Counters by subject. What each position means is up to the check.
using Counters = std::map<std::string, std::vector<std::uint64_t>>;

struct Sample {
  Duration since_boot{};
  Counters counters;
};

/// A check's recent statuses: see trend.hpp.
struct Trend {
  std::optional<Status> settled;
  std::vector<Status> recent;         // oldest first
  std::vector<std::string> culprits;  // the subjects that were last seen critical
  std::string message;                // from the last sweep that agreed with `settled`
};

/// What one sweep leaves for the next. Both maps go by check name.
struct State {
  std::string boot_id;
  std::map<std::string, Sample> samples;
  std::map<std::string, Trend> trends;
};

/// Empty if the file is absent, damaged, or from another boot. Throws a bad-input Error for a file that is something
/// else, or from a later release, so that it is not overwritten.
State load_state(const std::string& path, const std::string& boot_id);
void save_state(const std::string& path, const State& state);

}  // namespace koord::health
