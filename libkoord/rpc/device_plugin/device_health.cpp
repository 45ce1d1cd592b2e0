#include "rpc/device_plugin/device_health.hpp"

#include "base/log.hpp"

namespace koord::device_plugin {

DeviceHealth::DeviceHealth(const health::MonitorOptions& options)
    : monitor_(options, health::Monitor::Mode::repeating),
      interval_(options.interval),
      longest_gap_(3 * (options.interval + options.timeout)),
      latest_{.is_healthy = !monitor_.closes_node()} {}

void DeviceHealth::run_until(const StopSignals& stop, PluginService& service) {
  health::Deadline next_sweep = health::Clock::now();
  while (!stop.wait_until(next_sweep)) {
    next_sweep = health::Clock::now() + interval_;
    try {
      sweep(service);
    } catch (const std::exception& error) {
      log::error("a sweep failed: {}", error.what());
    }
  }
}

void DeviceHealth::sweep(PluginService& service) {
  health::Report report = monitor_.sweep();
  const health::SettledVerdict& verdict = monitor_.verdict();
  log_changes(verdict);
  const bool is_healthy = !verdict.closes_node();
  std::unique_lock lock(mutex_);
  const bool was_healthy = latest_.is_healthy;
  latest_ = {.report = std::move(report), .is_healthy = is_healthy};
  swept_at_ = health::Clock::now();
  lock.unlock();

  if (is_healthy && !was_healthy) log::info("the devices are Healthy again");
  if (!is_healthy && was_healthy) log::warning("the devices are Unhealthy: {}", verdict.reason_to_close());
  service.set_healthy(is_healthy);
  monitor_.save_and_publish();
}

void DeviceHealth::log_changes(const health::SettledVerdict& verdict) {
  std::map<std::string, health::Status> problems;
  for (const health::SettledVerdict::Problem& problem : verdict.problems) {
    problems[problem.check] = problem.status;
    const auto logged = logged_problems_.find(problem.check);
    if (logged != logged_problems_.end() && logged->second == problem.status) continue;
    const bool has_no_effect = problem.status == health::Status::critical && !problem.closes_node;
    log::warning("{} is {}: {}{}", problem.check, status_name(problem.status),
                 with_silence(problem.message, problem.silence),
                 has_no_effect ? " (this check is set up to keep no pods away)" : "");
  }
  for (const auto& [check, status] : logged_problems_) {
    if (!problems.contains(check)) log::info("{} is no longer {}", check, status_name(status));
  }
  logged_problems_ = std::move(problems);
}

DeviceHealth::Latest DeviceHealth::latest() const {
  const std::scoped_lock lock(mutex_);
  Latest latest = latest_;
  latest.is_overdue = health::Clock::now() - swept_at_ > longest_gap_;
  return latest;
}

}  // namespace koord::device_plugin
