#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <mutex>

#include "base/duration.hpp"

namespace koord::hook {

/// Lets a runtime's call wait only so long for a write, which may be held up by the journal's lock or by a busy disk.
/// A runtime drops a plugin that answers late. Safe in threads.
class TimedWriter {
 public:
  /// How long the runtime waits for an answer. Half of it is given to a write.
  void set_request_timeout(Duration timeout) { request_timeout_ = timeout; }

  /// Returns whether `write` ended in time. If not, it is either still running or will never be started. It must own
  /// all that it uses, and must not throw.
  bool run(std::function<void()> write);

 private:
  std::atomic<Duration> request_timeout_ = Duration(std::chrono::seconds(2));  // NRI's default
  std::mutex mutex_;  // no caller holds it past its own deadline
  std::future<void> last_write_;
};

}  // namespace koord::hook
