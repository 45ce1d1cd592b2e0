#include "hook/daemon/daemon.hpp"

#include <malloc.h>

#include "hook/apply/state.hpp"
#include "hook/daemon/reconciler.hpp"

namespace koord::hook {
namespace {

/// A burst of events shares one pass, and one list.
constexpr Duration least_pass_gap = std::chrono::milliseconds(200);
constexpr Duration poll_gap = std::chrono::seconds(1);
constexpr Duration longest_pass = std::chrono::minutes(2);

}  // namespace

Daemon::Daemon(DaemonSettings settings, Sources sources)
    : settings_(std::move(settings)),
      cache_(settings_),
      calls_(settings_, cache_, counters_),
      watcher_(settings_, std::move(sources), cache_, counters_, troubles_, [this] { request_pass(); }) {
  if (settings_.is_dry_run) return;
  daemon_lock_ = announce_daemon(settings_.paths);
  last_inputs_file(settings_.paths).remove_leftovers();
  cache_.take_over_handovers();
}

void Daemon::start() {
  watching_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
  reconciling_ = std::jthread([this](const std::stop_token& stop) { reconcile(stop); });
}

void Daemon::request_pod_list() {
  pass_alarm_.ring();
  poll_alarm_.ring();
}

void Daemon::wait_for_first_poll(const std::stop_token& stop, Duration timeout) {
  first_poll_alarm_.sleep(stop, Duration::zero(), timeout);
}

void Daemon::watch(const std::stop_token& stop) {
  const std::stop_callback end_request(stop, [this] { watcher_.cancel(); });
  const Duration gap = std::min(poll_gap, settings_.sync_interval);
  bool is_list_stale = false;
  while (!stop.stop_requested()) {
    watcher_.poll(is_list_stale);
    first_poll_alarm_.ring();
    watcher_.save_inputs();
    is_list_stale = poll_alarm_.sleep(stop, gap, gap);
  }
}

void Daemon::reconcile(const std::stop_token& stop) {
  Reconciler reconciler(settings_, cache_, counters_, troubles_);
  while (!stop.stop_requested()) {
    std::string failure = reconciler.pass();
    // Otherwise glibc keeps for good what the largest list or message took.
    ::malloc_trim(0);
    {
      const std::scoped_lock lock(mutex_);
      pass_failure_ = std::move(failure);
      last_pass_ = Clock::now();
    }
    pass_alarm_.sleep(stop, least_pass_gap, settings_.reconcile_interval);
  }
}

std::string Daemon::liveness_fault() {
  const std::scoped_lock lock(mutex_);
  return Clock::now() - last_pass_ > settings_.reconcile_interval + longest_pass ? "the reconciler is stuck" : "";
}

Troubles::Report Daemon::readiness() {
  Troubles::Report report = troubles_.all();
  std::string fault = liveness_fault();
  const std::scoped_lock lock(mutex_);
  if (fault.empty()) fault = pass_failure_;
  if (!fault.empty()) report.faults.insert(report.faults.begin(), std::move(fault));
  return report;
}

}  // namespace koord::hook
