#pragma once

#include "base/duration.hpp"
#include "base/error.hpp"

namespace koord::hook {

/// When to ask a server again for one kind of object.
class ReadSchedule {
 public:
  using Time = std::chrono::steady_clock::time_point;

  /// The first read is due at once. `interval` is the time between reads while all is well.
  explicit ReadSchedule(Duration interval) : interval_(interval) {}

  /// `is_wanted` asks for a read ahead of its time, which a busy server is spared.
  bool is_due(Time now, bool is_wanted) const { return now >= next_ || (is_wanted && busy_gap_ == Duration::zero()); }
  void record_success(Time now);
  /// A busy server is asked less and less often. Any other that has never answered is asked again soon, as it or the
  /// credentials may just be starting.
  void record_failure(Time now, const Error& error);

 private:
  Duration interval_;
  Time next_{};
  Duration busy_gap_{};  // zero unless the server was busy at the last read
  Duration starting_gap_ = std::chrono::milliseconds(500);
};

}  // namespace koord::hook
