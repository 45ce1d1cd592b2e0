#pragma once

#include "sim/framework/outcome.hpp"
#include "sim/framework/scheduling_cycle.hpp"
#include "sim/framework/scheduling_queue.hpp"

namespace koord::sim {

struct Refusal;

enum class Arrival {
  together,    // all pods are queued at once, and one that fails is tried again when the cluster changes
  one_by_one,  // each pod gets one verdict before the next arrives
};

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
  /// If set, it decides the order of pods in place of `ties.seed`.
  std::optional<std::uint64_t> order_seed;
};

/// One run of the scheduler over a cluster: it takes pods from the queue, gives each its cycles, and keeps the
/// outcomes. The config and the options must outlive it. Follows ScheduleOne in pkg/scheduler/schedule_one.go.
class Scheduler {
 public:
  /// Both are called between attempts, and may call enqueue() and forget(), or move pods in world().
  class Listener {
   public:
    virtual void pod_bound(PodId pod) = 0;
    /// The victim is off its node already.
    virtual void pod_preempted(PodId victim) = 0;

   protected:
    ~Listener() = default;
  };

  Scheduler(Cluster cluster, const Config& config, const RunOptions& options, Listener& listener);
  /// Goes on from where a finished run left the cluster.
  Scheduler(const World& earlier, const Config& config, const RunOptions& options, Listener& listener);

  /// Takes pods that are on no node, in their order of arrival, and returns when nothing more can happen. It may be
  /// called again with more pods, or with the same after world() has changed; earlier failures stay withdrawn.
  void schedule(std::span<const PodId> pods);
  /// Adds a pod to the queue of the schedule() that is running.
  void enqueue(PodId pod);
  /// For a pod that is deleted before it is bound: it leaves the queue, and loses its outcome.
  void forget(PodId pod);
  /// From now on, a pod that does not fit evicts none.
  void stop_preempting() { preempts_ = false; }

  // For a run that keeps time. A pod that fails stays queued, and one that waits at Permit goes on waiting.
  /// Call it before any pod is given, and then schedule_now() in place of schedule().
  void keep_time();
  enum class Retries { not_yet, those_due };
  /// Takes new pods, and returns when nothing more can happen before the clock moves or the cluster changes.
  void schedule_now(std::span<const PodId> pods, Retries retries);
  /// The next end of a backoff or of a wait at Permit.
  std::optional<Duration> next_timer();
  /// It must be told of the changes that others make. Null unless the run keeps time.
  RetryQueue* retries() { return retries_.get(); }

  /// Of its last try. Null for a pod that was never given.
  const Outcome* outcome_of(PodId pod) const;
  World& world() { return world_; }
  const World& world() const { return world_; }
  const Cluster& cluster() const { return world_.cluster(); }
  const Catalog& catalog() const { return world_.catalog(); }
  bool explains(PodId pod) const { return options_.explains && options_.explains(pod); }
  const RecordStore& records() const { return records_; }
  /// The profile that schedules this pod, or null.
  Handle* handle_for(PodId pod) const;
  Handle& first_handle() const { return *handles_.front(); }
  /// For asking the plugins about a pod without scheduling it.
  Attempt new_attempt(PodId pod, AttemptRecord* record = nullptr);

 private:
  static constexpr std::uint32_t no_slot = UINT32_MAX;

  Outcome& outcome(PodId pod) { return outcomes_[slots_[pod]]; }
  std::vector<std::unique_ptr<Handle>> make_handles();
  void reset_outcome(PodId pod);
  bool admit(PodId pod);
  void report_gaps(PodId pod);
  void run_active_pods();
  void try_pod(PodId pod);
  AttemptRecord* new_record(PodId pod);
  void store_records(PodId pod);
  void finish(Handle& handle, Attempt& attempt, NodeId node, Status status);
  /// `lost_node` is the one that the pod was unreserved from.
  void fail(PodId pod, Outcome::Fate fate, const Refusal& refusal, std::string message, MessageParts parts = {},
            NodeId lost_node = no_node);
  void park(PodId pod, const Refusal& refusal, NodeId lost_node);
  void note_evictions();
  void finish_decided_pods();
  void activate_requested_pods();
  bool activate_next_of(std::set<PodId>& pods);
  bool activate_pods_that_outrank(PodId preemptor);
  bool retry_parked_pods();
  bool time_out_next_waiting_pod();

  World world_;
  const Config& config_;
  const RunOptions& options_;
  Listener& listener_;
  std::vector<std::unique_ptr<Handle>> handles_ = make_handles();
  SchedulingCycle cycle_{catalog()};
  std::shared_ptr<RetryQueue> retries_;
  /// All profiles have the same QueueSort plugin.
  SchedulingQueue queue_{*handles_.front()->plugins_at(Point::queue_sort).front().plugin};
  /// By class, the pods that have failed and may not preempt. Not all are still parked.
  std::map<ClassId, std::set<PodId>> non_preempting_;

  RecordStore records_;
  std::deque<Outcome> outcomes_;
  /// By PodId, into outcomes_.
  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(catalog().pod_count(), no_slot);
  std::uint64_t attempts_ = 0;
  std::size_t evictions_seen_ = 0;
  bool has_admitted_any_ = false;
  bool preempts_ = true;
};

}  // namespace koord::sim
