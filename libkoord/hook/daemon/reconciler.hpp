#pragma once

#include "base/duration.hpp"
#include "hook/daemon/counters.hpp"
#include "hook/daemon/node_cache.hpp"
#include "hook/daemon/troubles.hpp"

namespace koord::hook {

/// Holds the node's files against the hooks, pass after pass. It logs a thing when it first appears, and not again.
class Reconciler {
 public:
  /// A write that is refused is tried again after one interval, and then less and less often.
  Reconciler(const DaemonSettings& settings, NodeCache& cache, Counters& counters, Troubles& troubles)
      : settings_(settings), cache_(cache), counters_(counters), troubles_(troubles) {}

  /// Returns why the pass could not run, or nothing.
  std::string pass();

 private:
  using Clock = std::chrono::steady_clock;

  struct Refusal {
    Content value;
    Duration delay{};
    Clock::time_point next_try;
  };

  void reconcile(const NodeCache::Snapshot& snapshot);
  bool is_held_back(const Change& change, Clock::time_point now) const;
  void report_results(const Plan& plan, const TargetNode& target, Clock::time_point start);
  void report_dry_run(const Plan& plan, const TargetNode& target);
  void report_diagnostics(Diagnostics diagnostics);
  void report_paused(PausedPods paused);
  void report_koordlet(const NodeState& node);
  /// Also moves the state back to the disk once that has room.
  void report_full_disk();

  const DaemonSettings& settings_;
  NodeCache& cache_;
  Counters& counters_;
  Troubles& troubles_;
  SandboxNames sandboxes_;
  std::map<Location, Refusal> refusals_;
  Diagnostics logged_diagnostics_;
  std::map<Location, Content> logged_changes_;
  PausedPods logged_paused_;
  std::vector<std::string> logged_koordlet_notices_;
  std::string logged_failure_;
};

/// Logs and counts changes that have been tried.
void report_changes(std::span<const Change> changes, const TargetNode& target, Counters& counters);

}  // namespace koord::hook
