#pragma once

#include "base/duration.hpp"
#include "hook/daemon/agent.hpp"

namespace koord::hook {

/// Holds the node's files against the gates, pass after pass. It logs a thing when it first appears, and not again.
class Reconciler {
 public:
  /// A write that is refused is tried again after `first_delay`, and then less and less often.
  Reconciler(Agent& agent, Counters& counters, Duration first_delay)
      : agent_(agent), counters_(counters), first_delay_(first_delay) {}

  /// Returns why the pass could not run, or nothing.
  std::string pass();

 private:
  using Clock = std::chrono::steady_clock;

  struct Refusal {
    Content value;
    Duration delay{};
    Clock::time_point next_try;
  };

  void reconcile(const Agent::Snapshot& snapshot);
  bool is_held_back(const Change& change, Clock::time_point now) const;
  void report_outcomes(const Plan& plan, const Machine& machine, Clock::time_point start);
  void report_dry_run(const Plan& plan, const Machine& machine);
  void report_paused(PausedPods paused);

  Agent& agent_;
  Counters& counters_;
  const Duration first_delay_;
  SandboxNames sandboxes_;
  std::map<Location, Refusal> refusals_;
  Notes logged_notes_;
  std::map<Location, Content> logged_changes_;
  PausedPods logged_paused_;
  std::string logged_failure_;
};

/// Logs and counts changes that have been tried.
void report_changes(std::span<const Change> changes, const Machine& machine, Counters& counters);

}  // namespace koord::hook
