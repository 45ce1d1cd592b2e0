#include "sim/framework/scheduling_queue.hpp"

#include <algorithm>
#include <utility>

#include "sim/framework/retry_queue.hpp"

namespace koord::sim {

PodId SchedulingQueue::pop() {
  const PodId first = active_.empty() ? no_pod : active_.front();
  if (retries_ != nullptr && moved_to_front_.erase(first) == 0) {
    if (const PodId retried = retries_->take(first); retried != no_pod) return retried;
  }
  if (first != no_pod) active_.pop_front();
  return first;
}

void SchedulingQueue::add(PodId pod) {
  const auto is_ahead = [&](PodId other) {
    return sorter_.less(other, pod) || (!sorter_.less(pod, other) && other < pod);
  };
  active_.insert(std::partition_point(active_.begin(), active_.end(), is_ahead), pod);
}

void SchedulingQueue::add_all(std::vector<PodId> pods) {
  if (!active_.empty()) {
    for (const PodId pod : pods) add(pod);
    return;
  }
  const auto less = [&](PodId left, PodId right) { return sorter_.less(left, right); };
  if (!std::is_sorted(pods.begin(), pods.end(), less)) std::stable_sort(pods.begin(), pods.end(), less);
  active_.assign(pods.begin(), pods.end());
}

void SchedulingQueue::park(PodId pod, bool was_unreserved) {
  parked_at_[pod] = parked_.size();
  parked_.push_back({pod, binds_, departures_, was_unreserved});
}

/// Returns whether the pod was parked.
bool SchedulingQueue::unpark(PodId pod) {
  if (retries_ != nullptr) return retries_->remove(pod);
  const auto entry = parked_at_.extract(pod);
  if (entry) parked_[entry.mapped()].pod = no_pod;
  return !entry.empty();
}

bool SchedulingQueue::remove(PodId pod) {
  if (unpark(pod)) return true;
  const auto found = std::ranges::find(active_, pod);
  if (found == active_.end()) return false;
  active_.erase(found);
  return true;
}

bool SchedulingQueue::activate(PodId pod) {
  if (activated_since_bind_.contains(pod) || !unpark(pod)) return false;
  activated_since_bind_.insert(pod);
  add(pod);
  return true;
}

void SchedulingQueue::move_to_front(PodId pod) {
  if (!remove(pod)) return;
  active_.push_front(pod);
  if (retries_ != nullptr) moved_to_front_.insert(pod);
}

void SchedulingQueue::pod_was_bound() {
  ++binds_;
  if (!activated_since_bind_.empty()) activated_since_bind_.clear();
}

std::vector<PodId> SchedulingQueue::take_worth_retrying() {
  const auto is_worth_retrying = [&](const Parked& parked) {
    return parked.binds != binds_ || (!parked.was_unreserved && parked.departures != departures_);
  };
  std::vector<PodId> pods;
  parked_at_.clear();
  for (const Parked& parked : std::exchange(parked_, {})) {
    if (parked.pod == no_pod) continue;
    if (is_worth_retrying(parked)) {
      pods.push_back(parked.pod);
    } else {
      parked_at_[parked.pod] = parked_.size();
      parked_.push_back(parked);
    }
  }
  return pods;
}

std::vector<PodId> SchedulingQueue::take_parked() {
  std::vector<PodId> pods;
  for (const Parked& parked : std::exchange(parked_, {})) {
    if (parked.pod != no_pod) pods.push_back(parked.pod);
  }
  parked_at_.clear();
  return pods;
}

}  // namespace koord::sim
