#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

namespace koord::health {

using Clock = std::chrono::steady_clock;
using Deadline = Clock::time_point;

/// Work that may block for ever, as any read can on a sick node. It can outlive its caller, so it must own all that it
/// touches. It must not throw.
struct BlockingCall {
  /// Of all calls with one key, at most one runs at a time in this process.
  std::string key;
  std::function<void()> run;
  /// It is expected to sleep, so it gets a thread of its own.
  bool sleeps = false;
  /// This also holds up the calls after it.
  Deadline not_before{};
};

enum class CallState {
  finished,
  timed_out,      // it may still be running, so what it writes must not be read
  still_blocked,  // not started, as an earlier call with its key has not returned
};

/// Returns when all calls have finished, or at the deadline. They share a thread until one of them is slow.
std::vector<CallState> run_until_deadline(std::vector<BlockingCall> calls, Deadline deadline);

}  // namespace koord::health
