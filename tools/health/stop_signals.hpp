#pragma once

#include <poll.h>
#include <sys/signalfd.h>

#include <algorithm>
#include <csignal>

#include "base/system.hpp"
#include "health/jobs.hpp"

namespace koord::health {

/// Turns SIGINT and SIGTERM into a descriptor that stays readable once one has come. Make it before any thread.
class StopSignals {
 public:
  StopSignals() {
    sigset_t signals;
    ::sigemptyset(&signals);
    ::sigaddset(&signals, SIGINT);
    ::sigaddset(&signals, SIGTERM);
    ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    descriptor_ = Descriptor(::signalfd(-1, &signals, SFD_CLOEXEC));
    if (!descriptor_) throw Error::could_not_run("signalfd: " + errno_text(errno));
  }

  int descriptor() const { return descriptor_.get(); }

  /// Returns true as soon as one has come, or else false at the deadline.
  bool wait_until(Deadline deadline) const {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    pollfd ready{.fd = descriptor(), .events = POLLIN};
    return ::poll(&ready, 1, static_cast<int>(std::max<std::int64_t>(left.count(), 0))) > 0;
  }

 private:
  Descriptor descriptor_;
};

}  // namespace koord::health
