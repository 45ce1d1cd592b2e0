#include "sim/scenario/rollout.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace koord::sim {
namespace {

/// The Deployment controller, for one Deployment. A new pod counts as available once it has a node.
class Roller {
 public:
  Roller(const kube::Workload& deployment, Scheduler& run) : run_(run), wanted_(deployment.replicas) {
    const kube::Workload::Rollout& rule = deployment.rollout;
    rollout = {&deployment, rule.max_surge.rounded_up(wanted_), rule.max_unavailable.rounded_down(wanted_)};
    if (rule.recreates) rollout.max_surge = 0, rollout.max_unavailable = wanted_;
    if (rollout.max_surge == 0 && rollout.max_unavailable == 0) rollout.max_unavailable = 1;
  }

  void adopt(PodId id) {
    const kube::Pod& pod = run_.catalog().pod(id);
    if (!pod.extras().refusal.empty()) {
      run_.world().notes().gap(
          "quota-in-rollout", rollout.deployment->meta.place("Deployment"),
          "a ResourceQuota that cannot hold its old and new pods at once is not modelled in a rollout",
          "without --rollout, the end state is checked");
    }
    if (!pod.finished && !pod.meta.terminating) (pod.generated ? new_ : old_).push_back(id);
  }

  /// Adds the pods that exist and have no node. Old ones, such as those that a drain displaced, were there first.
  void scale_up(std::vector<PodId>& queue) {
    std::int64_t room = wanted_ + rollout.max_surge - std::ssize(old_);
    if (rollout.deployment->rollout.recreates && !old_.empty()) room = 0;
    const std::size_t now = std::clamp<std::int64_t>(room, created_, std::ssize(new_));
    step_ = {.created = now - std::exchange(created_, now)};
    new_before_ = placed_among(created());
    for (const std::span<const PodId> pods : {std::span<const PodId>(old_), created()}) {
      std::ranges::copy_if(pods, std::back_inserter(queue), [&](PodId pod) { return !is_on_node(pod); });
    }
  }

  /// Returns whether the step changed anything.
  bool scale_down() {
    step_.new_pods = placed_among(created());
    step_.placed = step_.new_pods - std::min(step_.new_pods, new_before_);
    step_.waiting = created_ - step_.new_pods;
    const std::int64_t fewest = wanted_ - rollout.max_unavailable;
    for (std::int64_t spare = std::ssize(old_) + step_.new_pods - fewest; spare > 0 && !old_.empty(); --spare) {
      const auto victim = next_to_go();
      is_on_node(*victim) ? run_.world().remove(*victim) : run_.forget(*victim);
      old_.erase(victim);
      ++step_.removed;
    }
    step_.old_pods = placed_among(old_);
    rollout.is_finished = old_.empty() && step_.new_pods == new_.size();
    // Placements alone are no progress: two rollouts could evict each other for ever.
    if (step_.created + step_.placed + step_.removed > 0) rollout.steps.push_back(step_);
    return step_.created + step_.removed > 0;
  }

  Rollout rollout;

 private:
  std::span<const PodId> created() const { return std::span(new_).first(created_); }
  bool is_on_node(PodId pod) const { return run_.cluster().node_of(pod) != no_node; }
  std::size_t placed_among(std::span<const PodId> pods) const {
    return std::ranges::count_if(pods, [&](PodId pod) { return is_on_node(pod); });
  }

  /// As a ReplicaSet chooses: one without a node, one that is not ready, one on the most crowded node, the newest.
  std::vector<PodId>::iterator next_to_go() {
    std::map<NodeId, int> crowd;
    for (const PodId pod : old_) ++crowd[run_.cluster().node_of(pod)];
    for (const PodId pod : created()) ++crowd[run_.cluster().node_of(pod)];
    return std::ranges::max_element(old_, {}, [&](PodId id) {
      const kube::Pod& pod = run_.catalog().pod(id);
      return std::tuple(!is_on_node(id), !pod.ready, crowd[run_.cluster().node_of(id)], pod.meta.created);
    });
  }

  Scheduler& run_;
  std::int64_t wanted_;
  std::vector<PodId> old_, new_;
  std::size_t created_ = 0, new_before_ = 0;
  Rollout::Step step_;
};

}  // namespace

void restart_deployment(const std::string& key, kube::Inventory& written) {
  constexpr auto kind = kube::Workload::Kind::deployment;
  std::vector<std::string> keys;
  for (kube::Workload& deployment : written.workloads_of(kind)) {
    keys.push_back(deployment.meta.key());
    if (keys.back() != key && keys.back() != "default/" + key) continue;
    deployment.meta.uid.clear();
    return written.replacements.push_back({kind, deployment.meta.ns, deployment.meta.name});
  }
  throw Error::bad_input(fmt::format("there is no Deployment {}", key), {.field = "--restart"},
                         did_you_mean(key, std::vector<std::string_view>(keys.begin(), keys.end())));
}

std::vector<Rollout> roll_out(Scheduler& run, std::vector<PodId> pending) {
  const kube::Inventory& inventory = run.catalog().inventory();
  std::deque<Roller> rollers;
  std::map<const kube::Workload*, Roller*> roller_of;
  for (const kube::Inventory::Replacement& replaced : inventory.replacements) {
    const kube::Workload* workload = inventory.workloads_of(replaced.kind).find(replaced.ns, replaced.name);
    if (replaced.kind != kube::Workload::Kind::deployment || workload->is_paused || roller_of.contains(workload))
      continue;
    roller_of[workload] = &rollers.emplace_back(*workload, run);
  }
  if (rollers.empty()) {
    throw Error::bad_input("no manifest replaces a Deployment of the cluster", {.field = "--rollout"},
                           "give the new manifest with -f, or name a running Deployment with --restart");
  }
  const auto find_roller = [&](PodId pod) {
    return roller_of.find(inventory.top_controller_of(run.catalog().pod(pod).meta));
  };
  for (PodId pod = 0; pod < run.catalog().pod_count(); ++pod) {
    if (const auto found = find_roller(pod); found != roller_of.end()) found->second->adopt(pod);
  }
  std::erase_if(pending, [&](PodId pod) { return find_roller(pod) != roller_of.end(); });
  run.world().notes().assume(
      "ready-at-once", "in a rollout, a new pod is ready as soon as it has a node, and an old one is gone at once");

  for (bool goes_on = true; goes_on;) {
    std::vector<PodId> queue = pending;
    for (Roller& roller : rollers) roller.scale_up(queue);
    run.schedule(queue);
    std::erase_if(pending, [&](PodId pod) { return run.outcome_of(pod)->fate == Outcome::Fate::placed; });
    goes_on = false;
    for (Roller& roller : rollers) goes_on = roller.scale_down() || goes_on;
  }
  std::vector<Rollout> rollouts;
  for (Roller& roller : rollers) rollouts.push_back(std::move(roller.rollout));
  return rollouts;
}

}  // namespace koord::sim
