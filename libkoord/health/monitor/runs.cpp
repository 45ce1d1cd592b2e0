#include "health/monitor/runs.hpp"

#include "base/child.hpp"
#include "base/log.hpp"
#include "base/stop_signals.hpp"

namespace koord::health {

SingleRun check_once(const MonitorOptions& options, const OutputOptions& output_options) {
  if (output_options.on_change && options.state_path.empty()) {
    throw Error::bad_input("--on-change needs --state or --watch", {}, "a single sweep has nothing to compare with");
  }
  const Outputs outputs(output_options, false);
  end_children_on_signals();
  Monitor monitor(options, Monitor::Mode::once);
  Report report = monitor.sweep();
  bool is_written = false;
  try {
    is_written = outputs.write(report, monitor.told());
  } catch (const Error&) {
    monitor.save_and_publish();  // a disk too full for the report is news for the cluster
    throw;
  }
  const bool is_published = monitor.save_and_publish();
  return {.report = std::move(report), .is_delivered = is_written && is_published};
}

void watch(const MonitorOptions& options, const OutputOptions& output_options) {
  const Outputs outputs(output_options, true);
  Monitor monitor(options, Monitor::Mode::repeating);
  const StopSignals stop(StopSignals::Hangup::stops);
  log::show_timestamps();
  bool has_written = false;
  Deadline next_sweep = Clock::now();
  while (!stop.wait_until(next_sweep)) {
    next_sweep = Clock::now() + options.interval;
    try {
      const Report report = monitor.sweep();
      outputs.write(report, monitor.told());
      has_written = true;
    } catch (const Error& error) {
      if (!output_options.writes_to_file() || !has_written) throw;
      log::error("{}", error.what());
    }
    monitor.save_and_publish();
  }
}

}  // namespace koord::health
