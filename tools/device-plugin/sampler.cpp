#include "device-plugin/sampler.hpp"

#include "base/log.hpp"

namespace koord::device_plugin {

using health::Clock;
using health::Status;

Sampler::Sampler(const health::MonitorOptions& options)
    : monitor_(options, health::Monitor::Mode::repeating),
      interval_(options.interval),
      longest_gap_(3 * (options.interval + options.timeout)),
      latest_{.healthy = !monitor_.is_closed()} {}

void Sampler::run_until(const StopSignals& stop, Rpc& rpc) {
  for (health::Deadline next = Clock::now(); !stop.wait_until(next);) {
    next = Clock::now() + interval_;
    try {
      sweep(rpc);
    } catch (const std::exception& error) {
      log::error("a sweep failed: {}", error.what());
    }
  }
}

void Sampler::sweep(Rpc& rpc) {
  health::Report report = monitor_.sweep();
  log_changes(monitor_.verdict());
  const std::string reason = monitor_.verdict().reason_to_close();
  std::unique_lock lock(mutex_);
  const bool changed = latest_.healthy != reason.empty();
  latest_ = {std::move(report), reason.empty()};
  swept_at_ = Clock::now();
  lock.unlock();

  if (changed && reason.empty()) log::info("the devices are Healthy again: no check that closes the node is critical");
  if (changed && !reason.empty()) log::warning("the devices are Unhealthy: {}", reason);
  rpc.set_healthy(reason.empty());
  monitor_.record();
}

void Sampler::log_changes(const health::SettledVerdict& verdict) {
  std::map<std::string, Status> problems;
  for (const health::SettledVerdict::Problem& problem : verdict.problems) {
    problems[problem.check] = problem.status;
    if (logged_[problem.check] == problem.status) continue;
    const bool is_spared = problem.status == Status::critical && !problem.closes_node;
    log::warning("{} is {}: {}{}", problem.check, status_name(problem.status), problem.message,
                 is_spared ? " (it closes the node only if the config names it)" : "");
  }
  for (const auto& [check, status] : logged_) {
    if (!problems.contains(check)) log::info("{} is no longer {}", check, status_name(status));
  }
  logged_ = std::move(problems);
}

Sampler::Latest Sampler::latest() const {
  const std::scoped_lock lock(mutex_);
  Latest latest = latest_;
  latest.is_overdue = Clock::now() - swept_at_ > longest_gap_;
  return latest;
}

}  // namespace koord::device_plugin
