#pragma once

#include "base/duration.hpp"
#include "health/jobs.hpp"
#include "health/sources/workload.hpp"
#include "host/root.hpp"

namespace koord::health {

/// Where the checks look, and how long they may take.
struct Environment {
  host::Root root;
  Duration timeout = std::chrono::seconds(4);  // node-problem-detector allows its plugins 5
  Duration sample_window = std::chrono::seconds(1);
  /// A file by whose locks all runs agree who probes a network mount. May be empty.
  std::string probe_lock_path;
  /// Unset if the user gave no source. It is called from other threads, and may throw an Error.
  std::function<Workload()> read_workload;
};

}  // namespace koord::health
