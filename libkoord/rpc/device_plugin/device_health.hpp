#pragma once

#include <mutex>

#include "base/stop_signals.hpp"
#include "health/monitor/monitor.hpp"
#include "rpc/device_plugin/plugin_service.hpp"

namespace koord::device_plugin {

/// Runs the checks at each interval, and makes the devices follow the settled verdict.
class DeviceHealth {
 public:
  struct Latest {
    std::optional<health::Report> report;
    bool is_healthy = true;
    bool is_overdue = false;  // sweeps have stopped coming
  };

  /// Throws an Error for bad options or input.
  explicit DeviceHealth(const health::MonitorOptions& options);

  void run_until(const StopSignals& stop, PluginService& service);
  /// Safe in threads.
  Latest latest() const;

 private:
  void sweep(PluginService& service);
  void log_changes(const health::SettledVerdict& verdict);

  health::Monitor monitor_;
  const Duration interval_;
  const Duration longest_gap_;
  std::map<std::string, health::Status> logged_problems_;
  mutable std::mutex mutex_;  // guards what follows
  Latest latest_;
  health::Deadline swept_at_ = health::Clock::now();
};

}  // namespace koord::device_plugin
