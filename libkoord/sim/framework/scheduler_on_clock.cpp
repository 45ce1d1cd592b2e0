// The Scheduler's part in a run that keeps time.
#include "sim/framework/retry_queue.hpp"
#include "sim/framework/scheduler.hpp"

namespace koord::sim {

void Scheduler::keep_time() {
  retries_ = std::make_shared<RetryQueue>(world_, config_, handles_);
  queue_.park_in(*retries_);
}

void Scheduler::schedule_now(std::span<const PodId> pods, Retries retries) {
  finish_decided_pods();
  for (auto end = world_.waiting_pods().next_timeout(); end && *end <= world_.now();
       end = world_.waiting_pods().next_timeout()) {
    world_.waiting_pods().time_out_next();
    finish_decided_pods();
  }
  std::vector<PodId> admitted;
  for (const PodId pod : pods) {
    if (world_.waiting_pod(pod) != nullptr) continue;
    retries_->pod_arrived(pod);
    reset_outcome(pod);
    if (admit(pod)) admitted.push_back(pod);
  }
  queue_.add_all(std::move(admitted));
  activate_requested_pods();
  if (retries == Retries::not_yet) {
    run_active_pods();
    return;
  }
  retries_->wake();
  do {
    run_active_pods();
  } while (retries_->wake());
}

std::optional<Duration> Scheduler::next_timer() {
  return earlier_of(retries_->next_timer(), world_.waiting_pods().next_timeout());
}

}  // namespace koord::sim
