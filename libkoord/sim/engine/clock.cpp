// The Engine's part in a run that keeps time, in which pods come and go while others wait.
#include "sim/engine/engine.hpp"
#include "sim/framework/retry_queue.hpp"
#include "sim/koordinator/reservation_ledger.hpp"

namespace koord::sim {

void Engine::keep_time(ApiServer::Watcher& observer) {
  observer_ = &observer;
  scheduler_.keep_time();
}

void Engine::hold(PodId pod) {
  is_withheld_.resize(catalog().pod_count());
  is_withheld_[pod] = true;
}

void Engine::submit(PodId pod) {
  if (api_.phase(pod) == Phase::pending) {
    note_tried(pod);
    unscheduled_.push_back(pod);
  } else if (api_.phase(pod) == Phase::absent) {
    create_planned_pod(pod);
  }
}

void Engine::end_pod(PodId pod, Deleter deleter) {
  if (api_.phase(pod) != Phase::absent) api_.remove(pod, deleter);
}

void Engine::pass_to_retries(const PodEvent& event) {
  RetryQueue& retries = *scheduler_.retries();
  if (event.to != Phase::absent && event.to != Phase::refused) return;
  // The scheduler knows of its own victims, which have no node any more.
  if (event.node != no_node) {
    retries.room_freed(event.node, event.pod);
  } else if (const NodeId node = scheduler_.world().nominated_node(event.pod); node != no_node) {
    retries.room_freed(node, event.pod);
  } else if (event.to == Phase::refused && event.from == Phase::starting) {
    retries.room_freed(scheduler_.outcome_of(event.pod)->node, event.pod);
  } else if (event.from == Phase::pending && !catalog().inventory().custom_of("ElasticQuota").empty()) {
    // What a quota asks for decides the shares of the others.
    retries.something_changed();
  }
}

void Engine::run_at(Duration time) {
  advance_to(time);
  if (!std::exchange(has_started_, true)) start();
  if (reservations_ != nullptr && reservations_->end_expired()) scheduler_.retries()->something_changed();
  evict_for_taints(std::chrono::floor<std::chrono::seconds>(time).count());
  do {
    run_round(/*tries_all_pending=*/false);
  } while (has_work());
}

std::optional<Duration> Engine::next_timer() {
  std::optional<Duration> next = scheduler_.next_timer();
  const auto consider = [&](std::int64_t seconds) {
    if (seconds < longest_run.count()) next = earlier_of(next, std::chrono::seconds(seconds));
  };
  if (!taint_evictions_.empty()) consider(taint_evictions_.back().seconds);
  if (const std::optional<std::int64_t> expiry = reservations_ != nullptr ? reservations_->next_expiry() : std::nullopt)
    consider(*expiry);
  return next;
}

}  // namespace koord::sim
