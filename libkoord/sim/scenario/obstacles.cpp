#include "sim/scenario/obstacles.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace koord::sim {
namespace {

using Kind = kube::Workload::Kind;

std::string remedy_for_lack_of_room(const Rollout& rollout, const Controller& controller) {
  const bool old_pods_hold_on = controller.outdated().on_nodes > 0 && rollout.max_unavailable == 0;
  if (!old_pods_hold_on) return "make room for that pod, or change its template";
  return rollout.workload->kind == Kind::daemon_set
             ? "make room beside the old pod, or set maxSurge to 0 and maxUnavailable to 1"
             : "make room for one more pod, or set maxUnavailable to 1 or more so that an old pod goes first";
}

std::string remedy_for(const PodResult& pod, const Rollout& rollout, const Controller& controller,
                       const Engine& engine) {
  if (!pod.was_created) return "mend what admission refuses; a quota needs room for the surge too";
  const Kubelets::Problem* problem = engine.kubelets().problem_of(pod.id);
  if (problem == nullptr) return remedy_for_lack_of_room(rollout, controller);
  using enum Kubelets::Problem::Kind;
  if (problem->kind == disk_in_use) return "use the strategy Recreate, or a disk that several nodes can attach";
  if (problem->kind == node_unreachable) return "delete that Node, or bring it back";
  return "change its template, so that its node can run it";
}

/// The pod of the result that the workload is most plainly waiting for, or null.
const PodResult* blocking_pod(OwnerId owner, const Engine& engine, const RunResult& result) {
  const auto gravity = [](const PodResult& pod) {
    return std::pair(!pod.waits_for_another, !pod.pod->extras().is_outdated);
  };
  const PodResult* gravest = nullptr;
  for (const PodResult& pod : result.pods) {
    if (pod.is_running() || engine.api().ownership().owner_of(pod.id) != owner) continue;
    if (gravest == nullptr || gravity(pod) > gravity(*gravest)) gravest = &pod;
  }
  return gravest;
}

/// One that was not ready in the input, and so stays, or else any. A rollout has had some pod.
PodId unready_pod(const Controller& controller, const ApiServer& api) {
  PodId any = no_pod;
  for (const Ownership::Group& group : controller.owner().groups) {
    for (const PodId pod : group.pods) {
      if (api.phase(pod) == Phase::starting || api.phase(pod) == Phase::terminating) return pod;
      if (any == no_pod || api.phase(any) == Phase::absent) any = pod;
    }
  }
  return any;
}

Obstacle rollout_obstacle(const Rollout& rollout, const Controller& controller, const Engine& engine,
                          const RunResult& result) {
  const OwnerId owner = &controller.owner() - engine.api().ownership().owners().data();
  Obstacle obstacle{.subject = "The rollout of " + rollout.workload->title()};
  if (const PodResult* pod = blocking_pod(owner, engine, result); pod != nullptr && !pod->waits_for_another) {
    obstacle.pod = pod->pod;
    obstacle.waits_for = fmt::format("{}: {}", pod->pod->meta.key(), pod->filter_message);
    obstacle.remedy = remedy_for(*pod, rollout, controller, engine);
    return obstacle;
  }
  const PodId id = unready_pod(controller, engine.api());
  const Phase phase = id != no_pod ? engine.api().phase(id) : Phase::absent;
  obstacle.pod = id != no_pod ? &engine.catalog().pod(id) : &rollout.workload->pod;
  if (const Kubelets::Problem* problem = engine.kubelets().problem_of(id)) {
    obstacle.waits_for = fmt::format("{}: {}", obstacle.pod->meta.key(), problem->message);
    obstacle.remedy = "free what that pod needs, or delete it";
  } else if (phase == Phase::terminating) {
    obstacle.waits_for = obstacle.pod->meta.key() + " is terminating, and does not end";
    obstacle.remedy = "bring its node back, give that the out-of-service taint, or force-delete the pod";
  } else if (phase == Phase::starting) {
    obstacle.waits_for = obstacle.pod->meta.key() + " is not ready in the input, and is taken to stay so";
    obstacle.remedy = "mend that pod, or delete it";
  } else {
    obstacle.waits_for = "its controller cannot make a pod of the new template";
    obstacle.remedy = "mend what admission refuses";
  }
  return obstacle;
}

}  // namespace

std::vector<Obstacle> obstacles_in(const Engine& engine, const RunResult& result) {
  std::vector<Obstacle> obstacles;
  for (const Rollout& rollout : result.rollouts) {
    if (rollout.is_finished) continue;
    const std::vector<const Controller*> controllers = engine.controllers().active_controllers();
    const auto has_it = [&](const Controller* controller) { return controller->owner().workload == rollout.workload; };
    obstacles.push_back(rollout_obstacle(rollout, **std::ranges::find_if(controllers, has_it), engine, result));
  }
  for (const PodId pod : engine.evictions().awaited()) obstacles.push_back(engine.evictions().obstacle_to(pod));
  if (engine.undrained_nodes().empty()) return obstacles;
  std::vector<std::string> names;
  for (const NodeId node : engine.undrained_nodes()) names.push_back(engine.catalog().node_name(node));
  obstacles.push_back({obstacles.back().pod, "The drain of " + some_of(names),
                       "kubectl drains one node at a time, and the one before never finishes", "free that one"});
  return obstacles;
}

}  // namespace koord::sim
