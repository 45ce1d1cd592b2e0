#pragma once

#include <functional>
#include <future>
#include <mutex>

#include "base/duration.hpp"

namespace koord::hook {

/// Lets a runtime's call wait only so long for a write, which may be held up by the journal's lock or by a busy disk.
/// A runtime drops a plugin that answers late. Safe in threads.
class TimedWriter {
 public:
  /// Returns whether `write` ended by the deadline. If not, it is either still running or will never be started. It
  /// must own all that it uses, and must not throw.
  bool run(std::chrono::steady_clock::time_point deadline, std::function<void()> write);

 private:
  std::mutex mutex_;  // no caller holds it past its own deadline
  std::future<void> last_write_;
};

}  // namespace koord::hook
