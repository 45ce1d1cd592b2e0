#pragma once

#include "health/model/changes.hpp"
#include "health/model/log_memory.hpp"
#include "health/model/sample.hpp"
#include "health/model/trend.hpp"

namespace koord::health {

/// What is kept for people. Unlike the rest of a state, it outlasts a reboot.
struct Logbook {
  /// Those of `health silence`. A config has its own.
  Silences silences;
  /// Those of the last sweep, from which the history goes on.
  Findings findings;
  /// What --on-change last printed.
  Findings told;
};

/// What one sweep leaves for the next.
struct State {
  std::string boot_id;
  Samples samples;
  Trends trends;
  LogMemory kernel_log;
  Logbook logbook;
};

}  // namespace koord::health
