#include "base/stop_signals.hpp"

#include <poll.h>

#include <algorithm>
#include <climits>
#include <csignal>

#include "base/platform.hpp"

namespace koord {

StopSignals::StopSignals(Hangup hangup) {
  sigset_t stopping;
  ::sigemptyset(&stopping);
  ::sigaddset(&stopping, SIGINT);
  ::sigaddset(&stopping, SIGTERM);
  sigset_t blocked = stopping;
  ::sigaddset(&blocked, SIGHUP);
  ::pthread_sigmask(SIG_BLOCK, &blocked, nullptr);

  // nohup has SIGHUP ignored, but a blocked signal would reach the descriptor all the same.
  struct sigaction on_hangup{};
  ::sigaction(SIGHUP, nullptr, &on_hangup);
  if (hangup == Hangup::stops && on_hangup.sa_handler != SIG_IGN) ::sigaddset(&stopping, SIGHUP);

  descriptor_ = Descriptor(platform::open_signal_descriptor(stopping));
  if (!descriptor_) throw Error::could_not_run("cannot wait for signals: " + errno_text(errno));
}

void StopSignals::wait() const { wait_until(std::chrono::steady_clock::time_point::max()); }

bool StopSignals::wait_until(std::chrono::steady_clock::time_point deadline) const {
  using std::chrono::milliseconds;
  using std::chrono::steady_clock;
  do {
    const milliseconds left = std::chrono::ceil<milliseconds>(deadline - steady_clock::now());
    pollfd ready{.fd = descriptor(), .events = POLLIN};
    if (::poll(&ready, 1, static_cast<int>(std::clamp<std::int64_t>(left.count(), 0, INT_MAX))) > 0) return true;
  } while (steady_clock::now() < deadline);
  return false;
}

void StopSignals::request_stop() { ::kill(::getpid(), SIGTERM); }

}  // namespace koord
