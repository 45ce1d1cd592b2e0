#include "health/monitor/runs.hpp"

#include "base/child.hpp"
#include "base/log.hpp"
#include "base/stop_signals.hpp"

namespace koord::health {

SingleRun check_once(const MonitorOptions& options, const WriteReport& write) {
  end_children_on_signals();
  Monitor monitor(options, Monitor::Mode::once);
  Report report = monitor.sweep();
  try {
    write(report);
  } catch (const Error&) {
    monitor.save_and_publish();  // a disk too full for the report is news for the cluster
    throw;
  }
  const bool is_published = monitor.save_and_publish();
  return {.report = std::move(report), .failed_to_publish = !is_published};
}

void watch(const MonitorOptions& options, const WriteReport& write, bool writes_to_file) {
  Monitor monitor(options, Monitor::Mode::repeating);
  const StopSignals stop(StopSignals::Hangup::stops);
  log::show_timestamps();
  bool has_written = false;
  Deadline next_sweep = Clock::now();
  while (!stop.wait_until(next_sweep)) {
    next_sweep = Clock::now() + options.interval;
    try {
      write(monitor.sweep());
      has_written = true;
    } catch (const Error& error) {
      if (!writes_to_file || !has_written) throw;
      log::error("{}", error.what());
    }
    monitor.save_and_publish();
  }
}

}  // namespace koord::health
