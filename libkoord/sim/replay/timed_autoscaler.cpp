#include "sim/replay/timed_autoscaler.hpp"

#include <algorithm>

#include "base/sorted.hpp"
#include "base/text.hpp"
#include "kube/controllers/owners.hpp"

namespace koord::sim {
namespace {

/// The default of --unremovable-node-recheck-timeout.
constexpr Duration recheck_time = std::chrono::minutes(5);
/// The default of --max-scale-down-parallelism. Of those nodes, one may have pods to move.
constexpr std::size_t most_removals_in_one_loop = 10;

}  // namespace

TimedAutoscaler::TimedAutoscaler(Engine& engine)
    : engine_(engine), groups_(engine.input().pool_groups), settings_(*engine.catalog().inventory().node_pools) {
  engine.cluster().nodes().for_each([&](NodeId node) { changed_nodes_.push_back(node); });
}

void TimedAutoscaler::pod_arrived(PodId pod) {
  if (!kube::belongs_to_its_node(engine_.catalog().pod(pod).meta)) arrived_.push_back({pod, now()});
}

void TimedAutoscaler::pod_changed(const PodEvent& event) {
  if (event.node != no_node) changed_nodes_.push_back(event.node);
  if (event.deleter == Deleter::completion) drains_ = 0;
  if (!recheck_at_ && !kube::belongs_to_its_node(engine_.catalog().pod(event.pod).meta))
    recheck_at_ = next_loop_from(now() + recheck_time);
}

Duration TimedAutoscaler::next_loop_from(Duration time) const {
  const Duration interval = settings_.scan_interval;
  const Duration loop = (std::max(time, now()) + interval - Duration(1)) / interval * interval;
  return loop == last_loop_ ? loop + interval : loop;
}

/// The number of pools for a node that is in none.
std::size_t TimedAutoscaler::pool_of(NodeId node) const {
  return std::ranges::find_if(groups_, [&](const PoolGroup& group) { return group.members.test(node); }) -
         groups_.begin();
}

bool TimedAutoscaler::can_grow() const {
  const Cluster& cluster = engine_.cluster();
  if (cluster.node_count() + upcoming_.size() >= settings_.max_nodes_total) return false;
  return std::ranges::any_of(groups_, [&](const PoolGroup& group) {
    const auto asked_for = std::ranges::count_if(upcoming_, [&](NodeId node) { return group.members.test(node); });
    return group.size_in(cluster) + asked_for < group.pool->max;
  });
}

void TimedAutoscaler::add_started_nodes() {
  std::set<std::size_t> grown;
  while (!joins_.empty() && joins_.begin()->first <= now()) {
    const NodeId node = joins_.extract(joins_.begin()).mapped();
    std::erase(upcoming_, node);
    engine_.add_node(node);
    changed_nodes_.push_back(node);
    grown.insert(pool_of(node));
  }
  if (grown.empty()) return;
  if (!waiting_.empty()) scale_up_at_ = next_loop_from(now());
  // A pool may no longer be at its minimum.
  for (const std::size_t pool : grown) {
    if (groups_[pool].pool->min > 0)
      groups_[pool].members.for_each([&](NodeId node) { changed_nodes_.push_back(node); });
  }
}

/// More such pods are likely to come, so the autoscaler waits for a later loop.
bool TimedAutoscaler::are_all_new(std::span<const Waiting> pods) const {
  constexpr Duration usual_wait = std::chrono::seconds(2), wait_for_gpu_pods = std::chrono::seconds(30);
  const std::optional<ResourceId> gpu = engine_.catalog().find_resource("nvidia.com/gpu");
  std::optional<Duration> oldest, oldest_with_gpu;
  for (const auto& [pod, since] : pods) {
    oldest = earlier_of(oldest, since);
    if (gpu && amount_of(engine_.catalog().class_of(pod).wants, *gpu) > 0)
      oldest_with_gpu = earlier_of(oldest_with_gpu, since);
  }
  return *oldest + usual_wait > now() || (oldest_with_gpu && *oldest_with_gpu + wait_for_gpu_pods > now());
}

void TimedAutoscaler::take_up_declined() {
  if (declined_.empty() || !can_grow()) return;
  std::ranges::copy(std::exchange(declined_, {}), std::back_inserter(waiting_));
  scale_up_at_ = next_loop_from(now());
}

void TimedAutoscaler::scale_up() {
  scale_up_at_.reset();
  std::erase_if(waiting_, [&](const Waiting& one) { return engine_.api().phase(one.pod) != Phase::pending; });
  // The others are held back before the queue, as a gang's first pods are.
  const auto unschedulable =
      std::ranges::stable_partition(waiting_, [&](const Waiting& one) { return !is_unschedulable(one.pod); });
  if (unschedulable.empty()) return;
  const bool may_grow = can_grow();
  if (may_grow && are_all_new(unschedulable)) {
    scale_up_at_ = next_loop_from(now());
    return;
  }
  std::vector<PodId> pods;
  for (const Waiting& one : unschedulable) pods.push_back(one.pod);
  sort_without_repeats(pods);
  std::vector<NodeId> nodes;
  if (may_grow)
    nodes = engine_.autoscaler()->scale_up(engine_.scheduler().world(), pods, engine_.options().ties.seed, upcoming_);
  for (const NodeId node : nodes) {
    upcoming_.push_back(node);
    joins_.emplace(now() + groups_[pool_of(node)].pool->startup_delay, node);
  }
  if (!nodes.empty()) {
    last_scale_up_ = now();
    scale_up_at_ = next_loop_from(now());
  } else if (upcoming_.empty() || !may_grow) {
    std::ranges::copy(unschedulable, std::back_inserter(declined_));
    waiting_.erase(unschedulable.begin(), unschedulable.end());
  }
}

void TimedAutoscaler::set_unneeded_since(NodeId node, std::optional<Duration> since) {
  if (const auto known = unneeded_since_.extract(node)) unneeded_.erase({known.mapped(), node});
  if (!since) return;
  unneeded_since_[node] = *since;
  unneeded_.emplace(*since, node);
}

void TimedAutoscaler::judge_changed_nodes(const ScaleDown& question) {
  sort_without_repeats(changed_nodes_);
  const Cluster& cluster = engine_.cluster();
  for (const NodeId node : std::exchange(changed_nodes_, {})) {
    held_.erase(node);
    if (pool_of(node) == groups_.size() || !cluster.nodes().test(node)) {
      set_unneeded_since(node, std::nullopt);
      continue;
    }
    const NodeVerdict verdict = verdict_by_rules(node, cluster, question);
    // The other obstacles last as long as their pod does, and its end is a change of the node.
    if (is_one_of(verdict.pod_reason, {"NotEnoughPdb", "UnmovableKubeSystemPod"})) held_.insert(node);
    if (!verdict.reason.empty()) {
      set_unneeded_since(node, std::nullopt);
    } else if (!unneeded_since_.contains(node)) {
      set_unneeded_since(node, now());
    }
  }
}

std::optional<Duration> TimedAutoscaler::next_removal() const {
  if (unneeded_.empty()) return std::nullopt;
  const kube::ScaleDownRules& rules = settings_.scale_down;
  const Duration due = unneeded_.begin()->first + rules.unneeded_time;
  return next_loop_from(last_scale_up_ ? std::max(due, *last_scale_up_ + rules.delay_after_add) : due);
}

/// Whether a node's pods fit elsewhere is tried only now. One whose pods do not has to be unneeded for the whole time
/// again.
std::vector<NodeId> TimedAutoscaler::choose_removals(const ScaleDown& question) {
  const Cluster& cluster = engine_.cluster();
  std::vector<std::size_t> sizes;
  for (const PoolGroup& group : groups_) sizes.push_back(group.size_in(cluster));
  const auto is_above_minimum = [&](NodeId node) { return sizes[pool_of(node)] > groups_[pool_of(node)].pool->min; };
  std::vector<NodeId> chosen, staying;
  std::vector<NodeVerdict> with_pods;
  for (const auto& [since, node] : unneeded_) {
    if (since + settings_.scale_down.unneeded_time > now() || chosen.size() == most_removals_in_one_loop) break;
    const auto has_to_move = [&](PodId pod) { return question.rules.needs_a_new_place(pod); };
    if (!is_above_minimum(node)) {
      staying.push_back(node);
    } else if (std::ranges::any_of(cluster.pods_on(node), has_to_move)) {
      with_pods.push_back(verdict_by_rules(node, cluster, question));
    } else {
      chosen.push_back(node);
      --sizes[pool_of(node)];
    }
  }
  if (chosen.empty() && !with_pods.empty()) {
    // The scheduler may put the pods of a drain where they cause a scale-up, and that could go on for ever.
    const bool may_drain = drains_ < engine_.catalog().node_count();
    const Removal removal = may_drain ? plan_removal(question, engine_.scheduler().world(), with_pods) : Removal();
    for (const NodeVerdict& verdict : with_pods) {
      if (std::ranges::count(removal.together, verdict.node) > 0) continue;
      staying.push_back(verdict.node);
      held_.insert(verdict.node);
    }
    if (!removal.together.empty()) {
      chosen.push_back(removal.together.front());
      ++drains_;
    }
  }
  for (const NodeId node : staying) set_unneeded_since(node, std::nullopt);
  return chosen;
}

void TimedAutoscaler::remove(const std::vector<NodeId>& nodes) {
  // Only then is it worth asking again. Otherwise a node would come and go for ever for a pod that never takes it.
  const bool pods_have_changed = recheck_at_.has_value();
  engine_.lose_nodes(nodes, Loss::removed);
  for (const NodeId node : nodes) {
    set_unneeded_since(node, std::nullopt);
    if (engine_.catalog().node(node).planned) engine_.autoscaler()->take_back(pool_of(node), node);
  }
  if (pods_have_changed) take_up_declined();
}

bool TimedAutoscaler::act() {
  for (const Waiting& one : std::exchange(arrived_, {})) {
    if (engine_.api().phase(one.pod) != Phase::pending) continue;
    waiting_.push_back(one);
    if (is_unschedulable(one.pod)) scale_up_at_ = next_loop_from(now());
  }
  if (recheck_at_ && *recheck_at_ <= now()) {
    recheck_at_.reset();
    take_up_declined();
    std::ranges::copy(held_, std::back_inserter(changed_nodes_));
  }
  World& world = engine_.scheduler().world();
  const DrainRules rules(world, settings_, world.present(), world.notes());
  const ScaleDown question{groups_, settings_, rules, engine_.config()};
  judge_changed_nodes(question);

  const bool scales_up = scale_up_at_ == now();
  bool scales_down = next_removal() == now();
  if (!scales_up && !scales_down) return false;
  last_loop_ = now();
  if (scales_up) scale_up();
  if (last_scale_up_ == now()) scales_down = false;
  const std::vector<NodeId> nodes = scales_down ? choose_removals(question) : std::vector<NodeId>();
  if (!nodes.empty()) remove(nodes);
  return !nodes.empty();
}

std::optional<Duration> TimedAutoscaler::next_timer() const {
  std::optional<Duration> next = earlier_of(earlier_of(scale_up_at_, recheck_at_), next_removal());
  return joins_.empty() ? next : earlier_of(next, joins_.begin()->first);
}

}  // namespace koord::sim
