#pragma once

#include <condition_variable>
#include <mutex>
#include <utility>

#include "base/duration.hpp"

namespace koord::hook {

/// What one thread sleeps on between rounds of its work.
class Alarm {
 public:
  void ring() {
    const std::scoped_lock lock(mutex_);
    if (!std::exchange(is_ringing_, true)) changed_.notify_all();
  }

  void stop() {
    const std::scoped_lock lock(mutex_);
    is_stopped_ = true;
    changed_.notify_all();
  }

  /// Sleeps for `most`, or if the alarm rings, for `least`. Returns whether it rang.
  bool sleep(Duration least, Duration most) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, std::min(least, most), [&] { return is_stopped_; });
    changed_.wait_for(lock, most - least, [&] { return is_stopped_ || is_ringing_; });
    return std::exchange(is_ringing_, false);
  }

  bool is_stopped() {
    const std::scoped_lock lock(mutex_);
    return is_stopped_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_ringing_ = false;
  bool is_stopped_ = false;
};

}  // namespace koord::hook
