// The Engine's part in running hooks and the Jobs of CronJobs, whose pods end by themselves.
#include "sim/engine/engine.hpp"

namespace koord::sim {

void Engine::run_one_after_another(const std::vector<kube::PodsOfATurn>& turns) {
  const auto is_pending = [&](PodId pod) { return api_.phase(pod) == Phase::pending; };
  for (const kube::PodsOfATurn& pods : turns) {
    const auto has_failed_before = [&](PodId pod) {
      return api_.phase(pod) != Phase::absent || std::ranges::count(refused_pods_, pod, &MissingPod::pod) > 0;
    };
    if (has_failed_before(pods.front())) continue;
    for (const PodId pod : pods) create_planned_pod(pod);
    std::vector<PodId> waiting = take_new_pods();
    // A Job's later pods take the room that its first ones leave.
    for (bool has_more_room = true; has_more_room;) {
      scheduler_.schedule(waiting);
      kubelets_.sync();
      std::erase_if(waiting, std::not_fn(is_pending));
      has_more_room = false;
      for (const PodId pod : pods) {
        if (api_.phase(pod) != Phase::ready) continue;
        api_.remove(pod, Deleter::controller);
        has_more_room = true;
      }
      has_more_room = !waiting.empty() && (has_more_room || end_terminating_pods() || scale_up_for(waiting));
    }
  }
}

}  // namespace koord::sim
