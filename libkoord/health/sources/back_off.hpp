#pragma once

#include "base/duration.hpp"
#include "health/sources/blocking_calls.hpp"

namespace koord::health {

/// A random 75% to 100% of `duration`, so that nodes which started together drift apart.
Duration jittered(Duration duration);

/// The pause after a request to the API server has failed. It doubles with each failure in a row, so that a fleet asks
/// least when the server can bear it least. One thread at a time.
class BackOff {
 public:
  explicit BackOff(Duration longest) : longest_(longest) {}

  bool is_waiting() const { return Clock::now() < next_attempt_; }
  void note_failure();
  void note_success() { pause_ = {}; }

 private:
  Duration longest_;
  Duration pause_{};
  Deadline next_attempt_;
};

}  // namespace koord::health
