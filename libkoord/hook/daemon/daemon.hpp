#pragma once

#include <thread>

#include "hook/daemon/alarm.hpp"
#include "hook/daemon/runtime_calls.hpp"
#include "hook/daemon/watcher.hpp"

namespace koord::hook {

/// The part of `hook serve` that speaks no protocol. From start() until it is destroyed, one thread reads the inputs
/// and one reconciles. Safe in threads.
class Daemon {
 public:
  /// Reads the files and looks at the host, and throws if they are bad or if another daemon runs.
  Daemon(DaemonSettings settings, Sources sources);

  void start();

  const DaemonSettings& settings() const { return settings_; }
  RuntimeCalls& calls() { return calls_; }
  Counters& counters() { return counters_; }
  Troubles& troubles() { return troubles_; }

  /// Asks for a pass soon.
  void request_pass() { pass_alarm_.ring(); }
  /// The same, and for the pods to be listed again first.
  void request_pod_list();
  /// A runtime's link has ended, or could not be made.
  void lose_runtime() { cache_.lose_runtime(); }
  /// For one caller: returns once each source has been asked, or after `timeout`, or at a stop.
  void wait_for_first_poll(const std::stop_token& stop, Duration timeout);

  /// What a restart could cure. Empty if there is nothing.
  std::string liveness_fault();
  /// The faults include why passes do not run, if they do not.
  Troubles::Report readiness();

 private:
  using Clock = std::chrono::steady_clock;

  void watch(const std::stop_token& stop);
  void reconcile(const std::stop_token& stop);

  const DaemonSettings settings_;
  Counters counters_;
  Troubles troubles_;
  NodeCache cache_;
  RuntimeCalls calls_;
  Alarm poll_alarm_;
  Alarm first_poll_alarm_;
  Alarm pass_alarm_;
  Watcher watcher_;
  Descriptor daemon_lock_;
  std::mutex mutex_;  // guards the next two
  std::string pass_failure_ = "starting";
  Clock::time_point last_pass_ = Clock::now();
  std::jthread reconciling_;
  std::jthread watching_;
};

}  // namespace koord::hook
