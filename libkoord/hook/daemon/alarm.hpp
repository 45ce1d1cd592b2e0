#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <utility>

#include "base/duration.hpp"

namespace koord::hook {

/// What one thread sleeps on between rounds of its work, and others wake it by.
class Alarm {
 public:
  void ring() {
    const std::scoped_lock lock(mutex_);
    if (!std::exchange(is_ringing_, true)) changed_.notify_all();
  }

  /// Sleeps for `most`, or if the alarm rings, for `least`. A stop ends it at once. Returns whether it rang.
  bool sleep(const std::stop_token& stop, Duration least, Duration most) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, stop, std::min(least, most), [] { return false; });
    changed_.wait_for(lock, stop, most - least, [&] { return is_ringing_; });
    return std::exchange(is_ringing_, false);
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool is_ringing_ = false;
};

}  // namespace koord::hook
