#include "sim/engine/controllers/controller.hpp"

namespace koord::sim {

void PodCounts::count(Phase phase, int change) {
  if (is_active(phase)) active += change;
  if (phase == Phase::starting || phase == Phase::ready) on_nodes += change;
  if (phase == Phase::ready) ready += change;
  if (phase == Phase::terminating) terminating += change;
}

void PodCounts::follow(const PodEvent& event) {
  count(event.from, -1);
  count(event.to, +1);
}

void RolloutLog::end_step(std::int64_t removed, const PodCounts& old_pods, const PodCounts& new_pods) {
  step_.placed = std::max<std::int64_t>(0, new_pods.on_nodes - placed_before_);
  placed_before_ = new_pods.on_nodes;
  if (step_.created + step_.placed + removed == 0) return;
  step_.removed = removed;
  step_.old_pods = old_pods.on_nodes;
  step_.new_pods = new_pods.on_nodes;
  step_.waiting = new_pods.active - new_pods.on_nodes;
  steps_.push_back(std::exchange(step_, {}));
}

Controller::Controller(const Ownership::Owner& owner, const ApiServer& api) : owner_(owner) {
  std::tie(updated_, outdated_) = recount(api);
}

std::pair<PodCounts, PodCounts> Controller::recount(const ApiServer& api) const {
  PodCounts updated, outdated;
  for (const Ownership::Group& group : owner_.groups) {
    for (const PodId pod : group.pods) {
      if (api.phase(pod) == Phase::absent) continue;
      PodCounts& counts = api.catalog().pod(pod).extras().is_outdated ? outdated : updated;
      counts.count(api.phase(pod), +1);
    }
  }
  return {updated, outdated};
}

void Controller::pod_changed(const PodEvent& event, ApiServer& api) {
  PodCounts& counts = api.catalog().pod(event.pod).extras().is_outdated ? outdated_ : updated_;
  counts.follow(event);
  follow(event, api);
}

bool Controller::counts_agree(const ApiServer& api) const { return recount(api) == std::pair(updated_, outdated_); }

Rollout Controller::rollout_so_far(RolloutLog log, std::int64_t max_surge, std::int64_t max_unavailable) const {
  log.end_step(0, outdated_, updated_);
  return {owner_.workload, max_surge, max_unavailable, log.steps(), is_rolled_out().value_or(false)};
}

}  // namespace koord::sim
