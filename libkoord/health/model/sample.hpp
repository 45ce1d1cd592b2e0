#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/duration.hpp"

namespace koord::health {

/// The kernel's counters, by subject. What each position means is up to the check, and is stored in the state file.
using Counters = std::map<std::string, std::vector<std::uint64_t>>;

struct Sample {
  Duration since_boot{};
  Counters counters;
};

/// By the name of the check.
using Samples = std::map<std::string, Sample>;

/// Two samples of a check's counters.
struct Change {
  Counters before;
  Counters after;
  double seconds = 0;

  /// How much each counter of a subject rose; 0 for one that fell. Empty unless the subject is in both samples.
  std::vector<double> rise(const std::string& subject) const;
};

}  // namespace koord::health
