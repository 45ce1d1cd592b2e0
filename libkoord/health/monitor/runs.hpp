#pragma once

#include "health/monitor/monitor.hpp"

/// The two ways in which `koordctl health` runs. Each takes over the process's stop signals. A check that missed its
/// deadline may still be running when they return, so end the process with _Exit.
namespace koord::health {

/// Writes a report, and throws an Error if it cannot.
using WriteReport = std::function<void(const Report&)>;

struct SingleRun {
  Report report;
  bool failed_to_publish = false;
};

SingleRun check_once(const MonitorOptions& options, const WriteReport& write);

/// Sweeps at each interval until a signal to stop. A report that cannot be written ends it too, unless the reports go
/// to a file and one has been written: a disk that fills up may be cleared again, but a wrong path or a closed pipe
/// stays so.
void watch(const MonitorOptions& options, const WriteReport& write, bool writes_to_file);

}  // namespace koord::health
