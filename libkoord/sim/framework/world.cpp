#include "sim/framework/world.hpp"

#include <fmt/core.h>

namespace koord::sim {

World::World(const World& earlier, const TieBreak& ties)
    : cluster_(earlier.cluster_), ties_(ties), annotations_(earlier.annotations_) {
  for (const auto& [type, state] : earlier.shared_) {
    if (std::unique_ptr<SharedState> carried = state->carry_to(*this)) shared_.emplace_back(type, std::move(carried));
  }
}

void World::remove_node(NodeId node) {
  while (!cluster_.pods_on(node).empty()) remove(cluster_.pods_on(node).back());
  cluster_.remove_empty_node(node);
}

void World::set_exists(PodId pod, bool exists) {
  cluster_.set_exists(pod, exists);
  if (!exists && !annotations_.empty()) annotations_.erase(pod);
  for (const auto& [type, state] : shared_) {
    if (exists) {
      state->pod_created(pod);
    } else {
      state->pod_deleted(pod);
    }
  }
}

void World::place(PodId pod, NodeId node) {
  cluster_.add(pod, node);
  for (const auto& [type, state] : shared_) state->pod_added(pod, node);
}

void World::remove(PodId pod) {
  const NodeId node = cluster_.node_of(pod);
  if (node == no_node) return;
  cluster_.remove(pod);
  for (const auto& [type, state] : shared_) state->pod_removed(pod, node);
}

void World::evict(PodId victim, PodId preemptor, std::string_view plugin) {
  const NodeId node = cluster_.node_of(victim);
  if (WaitingPod* waiting = waiting_pod(victim)) {
    waiting->rejection = Status::unschedulable("preempted");
    waiting->rejected_by = plugin;
  }
  remove(victim);
  evictions_.push_back({victim, preemptor, node});
  record_event(
      victim, false, "Preempted",
      fmt::format("Preempted by pod {} on node {}", catalog().pod(preemptor).meta.key(), catalog().node_name(node)));
}

void World::announce_attempt(PodId pod) {
  for (const auto& [type, state] : shared_) state->attempt_begins(pod);
}

void World::announce_failure(PodId pod, std::string_view cause, bool is_withdrawn) {
  for (const auto& [type, state] : shared_) state->pod_failed(pod, cause, is_withdrawn);
}

const SharedState* World::find_shared(std::type_index type) const {
  for (const auto& [known, state] : shared_) {
    if (known == type) return state.get();
  }
  return nullptr;
}

void World::nominate(PodId pod, NodeId node) {
  if (node == no_node) {
    nominations_.erase(pod);
  } else {
    nominations_[pod] = node;
  }
}

NodeId World::nominated_node(PodId pod) const {
  const auto found = nominations_.find(pod);
  return found != nominations_.end() ? found->second : no_node;
}

std::vector<PodId> World::nominated_to(NodeId node) const {
  std::vector<PodId> pods;
  for (const auto& [pod, nominated] : nominations_) {
    if (nominated == node) pods.push_back(pod);
  }
  return pods;
}

World::Ranking World::ranking_for(PodId pod) const {
  const kube::Meta& meta = catalog().pod(pod).meta;
  return {catalog(), Hash().add(ties_.seed).add(meta.ns).add(meta.name).value(),
          pod < ties_.preferred.size() ? ties_.preferred[pod] : no_node};
}

void World::note_start(PodId pod) {
  if (start_times_.empty()) {
    for (const kube::Pod& known : catalog().inventory().pods) start_times_.push_back(known.start_time);
  }
  start_times_[pod] = present();
}

void World::record_event(PodId pod, bool is_warning, std::string reason, std::string message) {
  events_.push_back({pod, is_warning, std::move(reason), std::move(message), now_});
}

std::string_view World::keep(std::string_view text) {
  const auto known = texts_.find(text);
  return known != texts_.end() ? *known : *texts_.emplace(text).first;
}

}  // namespace koord::sim
