#pragma once

#include <deque>
#include <map>
#include <set>

#include "sim/framework/plugin.hpp"

namespace koord::sim {

class RetryQueue;

/// The pods that wait for an attempt. It follows pkg/scheduler/backend/queue/scheduling_queue.go: the active pods are
/// its activeQ, and the parked ones its unschedulablePods. They have no backoff, as no time passes while they wait. A
/// run that keeps time parks its pods in a RetryQueue instead.
class SchedulingQueue {
 public:
  /// `sorter` is the QueueSort plugin, and must outlive the queue.
  explicit SchedulingQueue(Plugin& sorter) : sorter_(sorter) {}

  /// From now on, the parked pods are those of `retries`, which must outlive the queue.
  void park_in(RetryQueue& retries) { retries_ = &retries; }

  /// In the order in which they will be tried.
  const std::deque<PodId>& active() const { return active_; }
  /// Takes the pod that is to be tried next, or returns `no_pod`.
  PodId pop();
  /// Among the active pods that sort as its equals, the pod takes its place by the input's order.
  void add(PodId pod);
  /// In a queue with no active pod, those that sort as equals keep the order given. Otherwise it is add() for each.
  void add_all(std::vector<PodId> pods);

  /// Keeps a pod that failed until something changes. `was_unreserved` says that it had a node and lost it: the room
  /// that this made, or that other such pods make, is no reason to try it again.
  void park(PodId pod, bool was_unreserved);
  /// Makes a parked pod active. That works once for each pod between two binds, so that a run ends. Returns
  /// whether it did.
  bool activate(PodId pod);
  /// Makes an active or a parked pod the first active one. Any other pod is ignored.
  void move_to_front(PodId pod);
  /// Returns whether the pod was active or parked.
  bool remove(PodId pod);

  // The changes that may let a parked pod fit.
  void pod_was_bound();
  void pod_left_its_node() { ++departures_; }

  /// Removes the parked pods for which something has changed since they failed.
  std::vector<PodId> take_worth_retrying();
  /// Removes all parked pods, in the order in which they were parked.
  std::vector<PodId> take_parked();

 private:
  /// With the counts at the time when it failed.
  struct Parked {
    PodId pod;
    std::uint64_t binds, departures;
    bool was_unreserved;
  };

  bool unpark(PodId pod);

  Plugin& sorter_;
  RetryQueue* retries_ = nullptr;
  std::deque<PodId> active_;
  /// The active pods that go before any of `retries_`.
  std::set<PodId> moved_to_front_;
  /// One that has left keeps its place, with `no_pod`, until the pods are next taken.
  std::vector<Parked> parked_;
  std::map<PodId, std::size_t> parked_at_;
  std::set<PodId> activated_since_bind_;
  std::uint64_t binds_ = 0, departures_ = 0;
};

}  // namespace koord::sim
