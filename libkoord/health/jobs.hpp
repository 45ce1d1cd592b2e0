#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

namespace koord::health {

using Clock = std::chrono::steady_clock;
using Deadline = Clock::time_point;

/// Work that may block for ever. It can outlive its caller, so it must own all that it touches. It must not throw.
struct Job {
  std::string key;  // of all jobs with one key, at most one runs at a time in this process
  std::function<void()> run;
  bool waits = false;     // expected to sleep, so it gets a thread of its own
  Deadline not_before{};  // it also holds up the jobs after it
};

enum class Outcome {
  finished,
  timed_out,      // it may still be running, so what it writes must not be read
  still_blocked,  // not started, as an earlier job with its key has not returned
};

/// Returns when all jobs are done, or at the deadline. Jobs share a thread until one of them is slow.
std::vector<Outcome> run_jobs(std::vector<Job> jobs, Deadline deadline);

}  // namespace koord::health
