#pragma once

#include "sim/framework/record.hpp"
#include "sim/framework/scheduling_cycle.hpp"

namespace koord::sim {

enum class Arrival { together, one_by_one };

struct Outcome;

struct RunOptions {
  Arrival arrival = Arrival::together;
  TieBreak ties;
  /// Whether to record a pod's attempts. If unset, none are.
  std::function<bool(PodId)> explains;
  /// If set, it gets a recorded pod after each of its turns, and the records are not kept.
  std::function<void(const Outcome&)> on_recorded;
  Extenders extenders;
  /// Called now and then with the number of attempts so far.
  std::function<void(std::uint64_t)> on_progress;
};

/// What became of a pod that the scheduler was given.
struct Outcome {
  enum class Fate {
    placed,
    unschedulable,
    error,         // a plugin or an extender failed
    not_enqueued,  // held back at PreEnqueue
    not_created,   // by a quota, or by its StatefulSet
    ignored,       // no profile has its schedulerName
  };

  PodId pod = no_pod;
  Fate fate = Fate::unschedulable;
  /// Where it was bound, even if it was evicted later.
  NodeId node = no_node;
  PodId evicted_by = no_pod;
  /// Empty if placed.
  std::string message;
  std::vector<PodId> victims;
  /// If it is explained: oldest first, and only the latest few.
  std::vector<std::unique_ptr<AttemptRecord>> attempts;

  bool is_running() const { return fate == Fate::placed && evicted_by == no_pod; }
};

/// One run of the scheduler over a cluster. The config and the options must outlive it.
class Scheduler {
 public:
  Scheduler(Cluster cluster, const Config& config, const RunOptions& options);
  /// Goes on from where a finished run left the cluster.
  Scheduler(const World& earlier, const Config& config, const RunOptions& options);

  /// Takes pods that are on no node, in their order of arrival, and returns when nothing more can happen. It may be
  /// called again with more pods, or with the same after world() has changed; earlier failures stay withdrawn.
  void schedule(std::span<const PodId> pods);
  /// Drops the outcome of a pod that was deleted while it had no node. Pointers to outcomes are stale afterwards.
  void forget(PodId pod);
  /// From now on, a pod that does not fit evicts none.
  void stop_preempting() { preempts_ = false; }

  /// In the order in which pods were first given.
  const std::deque<Outcome>& outcomes() const { return outcomes_; }
  /// Null for a pod that was never given.
  const Outcome* outcome_of(PodId pod) const { return slots_[pod] == no_slot ? nullptr : &outcomes_[slots_[pod]]; }
  World& world() { return world_; }
  const World& world() const { return world_; }
  const Cluster& cluster() const { return world_.cluster(); }
  const Catalog& catalog() const { return world_.catalog(); }
  bool explains(PodId pod) const { return options_.explains && options_.explains(pod); }
  /// The profile that schedules this pod, or null.
  Handle* handle_for(PodId pod) const;
  /// For asking the plugins about a pod without scheduling it.
  Attempt new_attempt(PodId pod, AttemptRecord* record = nullptr);

 private:
  static constexpr std::uint32_t no_slot = UINT32_MAX;

  /// A pod that failed, and what had happened by then.
  struct Parked {
    PodId pod;
    std::uint64_t binds, releases;
    /// It had a node and lost it, so the room that this made is no reason to try it again.
    bool was_released;
  };

  Outcome& outcome(PodId pod) { return outcomes_[slots_[pod]]; }
  void make_handles(const Config& config);
  bool admit(PodId pod);
  void enqueue(std::vector<PodId> pods);
  void prefetch(PodId next, PodId after_next) const;
  void drain_queue();
  void try_pod(PodId pod);
  void finish(Handle& handle, Attempt& attempt, NodeId node, Status status);
  void fail(PodId pod, Outcome::Fate fate, std::string message, bool was_released = false);
  void note_evictions();
  void settle_waiting_pods();
  void requeue_activated();
  void put_hastened_first();
  bool requeue_parked();
  bool time_out_next_waiting_pod();

  World world_;
  const RunOptions& options_;
  std::vector<std::unique_ptr<Handle>> handles_;
  SchedulingCycle cycle_;
  std::deque<Outcome> outcomes_;
  std::vector<std::uint32_t> slots_;  // by PodId, into outcomes_
  std::deque<PodId> queue_;
  std::vector<Parked> parked_;
  /// From a StatefulSet's pod to the next, which is created once that one is placed.
  std::map<PodId, PodId> successors_;
  /// The serial of each waiting pod's attempt.
  std::map<PodId, std::uint64_t> waiting_serials_;
  /// Since the last bind. Each pod can be activated once in that time, so that a run ends.
  std::set<PodId> activated_;
  std::uint64_t attempts_ = 0, binds_ = 0, releases_ = 0;
  std::size_t evictions_seen_ = 0;
  bool preempts_ = true;
};

}  // namespace koord::sim
