#pragma once

#include "sim/framework/backlog.hpp"

namespace koord::sim {

/// The pods that have failed in a run that keeps time, and the order in which they are tried again. It is the
/// unschedulablePods and the backoffQ of pkg/scheduler/backend/queue/scheduling_queue.go.
///
/// A pod waits for a change that may help it. It is then ready, unless its backoff is still running. Ready pods go by
/// the QueueSort plugin, and then by the time of their last failure.
///
/// A pod that has failed often is a veteran. Its backoff no longer grows, and the end of any pod wakes it, whatever its
/// queueing hints say. Veterans therefore keep their order, which lets the Backlog pass over those that must fail.
class RetryQueue {
 public:
  /// `handles` are those of all profiles. They, the world and the config must outlive it.
  RetryQueue(World& world, const Config& config, std::span<const std::unique_ptr<Handle>> handles);

  // What happens in the cluster. The pods that it may help are woken by the next wake().
  /// The pod has left the node, or its nomination has.
  void room_freed(NodeId node, PodId pod);
  void node_added(NodeId node);
  void nodes_lost();
  /// For a change that may help any pod, and that frees no node's room.
  void something_changed();
  void pod_arrived(PodId pod);
  void pod_bound(PodId pod);

  // What the scheduler does with a pod.
  void attempt_begins(PodId pod);
  void park(PodId pod, const Refusal& refusal);
  /// For a pod that has just evicted others, and is nominated to their node.
  void park_preemptor(PodId pod);
  /// For a pod that had this node, and lost it before it was bound.
  void park_unreserved(PodId pod, NodeId node);
  /// Returns whether the pod was here.
  bool remove(PodId pod);
  /// Whether a pod with a higher priority is here.
  bool has_pods_above(std::int32_t priority) const;

  /// Acts on the changes and on the clock. Returns whether there may now be a pod to take.
  bool wake();
  /// The ready pod that is next, unless `rival`, which is new or `no_pod`, goes before it. Without a rival, a scheduler
  /// that may do so goes on to the pods in backoff. `no_pod` if there is none.
  PodId take(PodId rival);
  /// When wake() next has work, if nothing else happens.
  std::optional<Duration> next_timer();

 private:
  /// Numbers the failures of a run. Those below `first_usual_turn` are for pods that go before their equals.
  using Turn = std::uint64_t;
  static constexpr Turn first_usual_turn = Turn{1} << 62;

  /// One pod, or the whole line that the Backlog has for the pod's priority.
  struct Entry {
    PodId pod = no_pod;
    Turn turn = 0;
    Duration failed_at{};
    /// The Backlog's count at that time.
    std::size_t rooms_noted = 0;
    bool is_line = false;
  };

  struct PodState {
    /// Its Entry, of which all other copies are stale. The turn is 0 while it has none.
    Entry entry;
    std::uint32_t attempts = 0;
    /// The node that it was nominated to when its attempt began.
    NodeId nominated = no_node;
    /// Those of its last refusal.
    PodRules rules;
    bool is_veteran = false;
  };

  struct QueueOrder {
    Plugin* sorter;
    bool operator()(const Entry& left, const Entry& right) const;
  };
  using Entries = std::set<Entry, QueueOrder>;

  std::int32_t priority_of(PodId pod) const { return world_.catalog().class_of(pod).priority; }
  bool is_current(const Entry& entry) const;
  Entry new_entry(PodId pod);
  void note_failure(PodId pod, const Refusal& refusal);
  void end_nomination(PodId pod);
  void leave(PodId pod);
  void start_timers();
  Duration backoff_of(const Entry& entry) const;
  void join_line(std::vector<Entry>& entries);
  void wake_parked();
  void wake_up_to(std::int32_t priority);
  void wake_by_hints(const std::set<PodId>& pods, PodRules rules);
  void wake_first_veteran(ClassId id);
  void wake_due(std::multimap<Duration, Entry>& timers);
  void requeue(const Entry& entry, Duration last_failure);
  Entries* next_entries(PodId rival);

  World& world_;
  const Config& config_;
  Plugin& sorter_;
  const bool asks_user_code_, keeps_backlog_, takes_from_backoff_, has_hints_;
  Backlog backlog_;
  std::unordered_map<PodId, PodState> pods_;
  /// By priority: the number of pods here, and the Entry of the Backlog's line, if there is one.
  std::map<std::int32_t, std::size_t> counts_;
  std::map<std::int32_t, Entry> lines_;
  Turn turns_ = first_usual_turn, early_turns_ = 0;

  /// Pods that wait for room, those that wait for a new node or a hint, and those that have waited at Permit in vain.
  std::vector<Entry> parked_, awaiting_nodes_, timed_out_;
  /// The first of `timed_out_` that has no timer, and the timers of the others.
  std::size_t first_without_timer_ = 0;
  std::multimap<Duration, Entry> timers_;
  /// By class: the pods that PodRules have refused, but for veterans; and the veterans that have affinity or spreading.
  std::map<ClassId, std::set<PodId>> held_by_rules_, veterans_with_rules_;
  /// The classes of those veterans whose last refusal was by such a rule. It stands for the pods that were passed over.
  std::set<ClassId> awaiting_starts_;
  /// For the next wake(): the pods that a hint has named, and the classes whose veterans a pod's start may help.
  std::vector<Entry> hinted_;
  std::set<ClassId> attracted_;
  /// A hint may miss a change that helps, so those who wait for one are also tried after five minutes.
  std::multimap<Duration, Entry> hint_timers_;
  bool wakes_parked_ = false, wakes_timed_out_ = false, wakes_awaiting_nodes_ = false;
  bool has_opaque_refusals_ = false;
  /// The highest of the nominated pods that were bound. That wakes pods once more, after the end of the victims has.
  std::optional<std::int32_t> bound_preemptors_priority_;

  Entries ready_{QueueOrder{&sorter_}};
  /// By the end of their backoff.
  std::map<Duration, Entries> backoff_;
};

}  // namespace koord::sim
