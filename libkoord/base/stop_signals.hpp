#pragma once

#include <chrono>

#include "base/system.hpp"

namespace koord {

/// How a daemon learns that it is to stop. It turns SIGINT and SIGTERM into a descriptor that stays readable once one
/// has come, so any number of threads can wait for it.
///
/// Make it before any thread: it blocks the signals in the calling thread, and later threads inherit that.
class StopSignals {
 public:
  /// What SIGHUP does. A daemon that notices changed files by itself ignores it, as it is sent by habit for a reload.
  enum class Hangup { stops, ignored };

  /// Throws a could-not-run Error if the process has no descriptor left.
  explicit StopSignals(Hangup hangup);

  /// For poll(). Never read it.
  int descriptor() const { return descriptor_.get(); }

  /// Returns once a signal has come.
  void wait() const;
  /// Returns true as soon as a signal has come, or else false at the deadline.
  bool wait_until(std::chrono::steady_clock::time_point deadline) const;

  /// From any thread: stops the daemon as SIGTERM from outside would.
  static void request_stop();

 private:
  Descriptor descriptor_;
};

}  // namespace koord
