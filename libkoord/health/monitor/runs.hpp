#pragma once

#include "health/monitor/monitor.hpp"
#include "health/monitor/outputs.hpp"

/// The two ways in which `koordctl health` runs. Each takes over the process's stop signals. A check that missed its
/// deadline may still be running when they return, so end the process with _Exit.
namespace koord::health {

struct SingleRun {
  Report report;
  /// False if the verdict did not reach the API server, or a file of --also.
  bool is_delivered = true;
};

SingleRun check_once(const MonitorOptions& options, const OutputOptions& output_options);

/// Sweeps at each interval until a signal to stop. A report that cannot be written ends it too, unless the reports go
/// to a file and one has been written: a disk that fills up may be cleared again, but a wrong path or a closed pipe
/// stays so.
void watch(const MonitorOptions& options, const OutputOptions& output_options);

}  // namespace koord::health
