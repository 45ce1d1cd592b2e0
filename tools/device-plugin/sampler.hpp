#pragma once

#include <mutex>

#include "base/stop_signals.hpp"
#include "health/monitor.hpp"
#include "rpc/device_plugin/rpc.hpp"

namespace koord::device_plugin {

/// Sweeps at each interval, and makes the devices follow the settled verdict.
class Sampler {
 public:
  struct Latest {
    std::optional<health::Report> report;
    bool healthy = true;
    bool is_overdue = false;  // sweeps have stopped coming
  };

  /// Throws an Error for bad options or input.
  explicit Sampler(const health::MonitorOptions& options);

  void run_until(const StopSignals& stop, Rpc& rpc);
  /// Safe in threads.
  Latest latest() const;

 private:
  void sweep(Rpc& rpc);
  void log_changes(const health::SettledVerdict& verdict);

  health::Monitor monitor_;
  const Duration interval_, longest_gap_;
  std::map<std::string, health::Status> logged_;
  mutable std::mutex mutex_;  // guards what follows
  Latest latest_;
  health::Deadline swept_at_ = health::Clock::now();
};

}  // namespace koord::device_plugin
