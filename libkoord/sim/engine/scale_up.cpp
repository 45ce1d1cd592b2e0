// The Engine's part in adding nodes.
#include "base/sorted.hpp"
#include "sim/autoscaler/planned_nodes.hpp"
#include "sim/engine/engine.hpp"
#include "sim/framework/retry_queue.hpp"

namespace koord::sim {

void Engine::add_node(NodeId node) {
  scheduler_.world().add_node(node);
  for (const PodId pod : catalog().derived<PlannedNodePods>().of(node)) {
    // The others are for their DaemonSets to make.
    if (!catalog().pod(pod).node_name.empty()) create_planned_pod(pod);
  }
  controllers_.node_changed(node);
  pending_.cluster_changed();
  if (keeps_time()) scheduler_.retries()->node_added(node);
}

void Engine::rule_out_new_nodes(std::span<const NodeId> nodes) {
  if (autoscaler_) autoscaler_->rule_out(nodes);
}

void Engine::keep_nodes_fixed() {
  autoscaler_.reset();
  is_asked_for_fixed_nodes_ = true;
}

/// A new node's daemons start before it is ready for other pods.
void Engine::put_new_daemons_first() {
  NodeSet new_nodes = catalog().no_nodes();
  for (const PoolGroup& group : input_.pool_groups) {
    for (const NodeId node : group.first_nodes) new_nodes.set(node);
    for (const NodeId node : group.spares) new_nodes.set(node);
  }
  goes_first_ = [this, new_nodes](PodId pod) { return is_own_pod_of(new_nodes, pod, catalog()); };
}

std::vector<PodId> Engine::unschedulable_among(std::vector<PodId> pods) const {
  std::erase_if(pods, [&](PodId pod) {
    const Outcome* outcome = scheduler_.outcome_of(pod);
    return api_.phase(pod) != Phase::pending || outcome == nullptr || outcome->fate != Outcome::Fate::unschedulable;
  });
  sort_without_repeats(pods);
  return pods;
}

bool Engine::scale_up_for(const std::vector<PodId>& pods) {
  if (!autoscaler_) return false;
  const std::vector<NodeId> nodes =
      autoscaler_->scale_up(scheduler_.world(), unschedulable_among(pods), options_.ties.seed);
  for (const NodeId node : nodes) add_node(node);
  return !nodes.empty();
}

bool Engine::scale_up(Until until) {
  if (!autoscaler_) return false;
  const std::vector<PodId> pods = unschedulable_among(pending_.pods());
  return (until == Until::rest || autoscaler_->has_news(pods)) && scale_up_for(pods);
}

void Engine::note_fixed_nodes() {
  if (autoscaler_ || is_asked_for_fixed_nodes_ || unschedulable_among(pending_.pods()).empty()) return;
  scheduler_.world().notes().assume("fixed-nodes",
                                    "this is about today's nodes: with --autoscale POOLS, an autoscaler may add more");
}

}  // namespace koord::sim
