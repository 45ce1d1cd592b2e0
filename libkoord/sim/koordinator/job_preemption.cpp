// Follows Koordinator's pkg/scheduler/plugins/coscheduling/core/preemption.go.
#include "sim/koordinator/job_preemption.hpp"

#include "koordinator/quota.hpp"
#include "sim/koordinator/gang_rounds.hpp"
#include "sim/plugins/preemption/victim_rule.hpp"

namespace koord::sim {
namespace {

bool is_preemptible_by(std::int32_t priority, const PodClass& victim) {
  return victim.priority < priority && !koordinator::is_non_preemptible(*victim.meta) &&
         victim.meta->labels[koordinator::label::disable_preemptible] != "true";
}

/// All pods without the label count as one job.
std::string_view job_key_of(const kube::Pod& pod) { return pod.meta.labels[koordinator::label::questioned_object_key]; }

}  // namespace

JobPreemption::JobPreemption(Handle& handle)
    : handle_(handle),
      world_(handle.world()),
      catalog_(handle.catalog()),
      futile_(world_.shared<FutilePreemptions>()) {}

bool JobPreemption::awaits_earlier_victims(const Attempt& attempt, const NodeSet& hopeful,
                                           std::span<const PodId> job) const {
  return std::ranges::any_of(job, [&](PodId member) {
    const NodeId node = world_.nominated_node(member);
    if (node == no_node || (member == attempt.id && !hopeful.test(node))) return false;
    return std::ranges::any_of(world_.cluster().pods_on(node), [&](PodId pod) {
      return catalog_.pod(pod).extras().preempted &&
             is_preemptible_by(catalog_.class_of(member).priority, catalog_.class_of(pod));
    });
  });
}

const JobPreemption::PossibleVictims& JobPreemption::possible_victims(NodeId node, std::int32_t priority) {
  by_node_.resize(catalog_.node_count());
  PossibleVictims& known = by_node_[node];
  const std::uint32_t revision = world_.cluster().revision(node);
  if (known.revision == revision && known.below == priority && !catalog_.is_plain()) return known;

  known = {revision, priority};
  std::ranges::copy_if(world_.cluster().pods_on(node), std::back_inserter(known.pods),
                       [&](PodId pod) { return is_preemptible_by(priority, catalog_.class_of(pod)); });
  // koord-scheduler has a node's pods in the order in which it heard of them.
  std::ranges::sort(known.pods, {}, [&](PodId pod) { return std::pair(world_.start_time(pod), pod); });
  std::set<std::string_view> jobs;
  for (const PodId pod : known.pods) {
    const std::int32_t own = catalog_.class_of(pod).priority;
    if (std::ranges::count(known.priorities, own) == 0) known.priorities.push_back(own);
    if (jobs.insert(job_key_of(catalog_.pod(pod))).second) known.job_priorities.push_back(own);
  }
  std::ranges::stable_sort(known.pods, {}, [&](PodId pod) {
    return std::tuple(-std::int64_t{catalog_.class_of(pod).priority}, job_key_of(catalog_.pod(pod)),
                      std::string_view(catalog_.pod(pod).meta.name));
  });
  return known;
}

/// The distinct priorities of all possible victims are ranked from 0, and a node costs the sum of its jobs' ranks.
std::vector<NodeId> JobPreemption::cheapest_first(const NodeSet& nodes, std::int32_t priority) {
  if (world_.cluster().priority_floor() >= priority && !catalog_.is_plain()) return {};
  std::map<std::int32_t, std::int64_t> ranks;
  nodes.for_each([&](NodeId node) {
    for (const std::int32_t own : possible_victims(node, priority).priorities) ranks.try_emplace(own);
  });
  if (ranks.empty()) return {};
  std::int64_t next_rank = 0;
  for (auto& [own, rank] : ranks) {
    rank = next_rank;
    ++next_rank;
  }
  std::map<std::int64_t, std::vector<NodeId>> by_cost;
  for (const NodeId node : catalog_.nodes_by_name()) {
    if (!nodes.test(node)) continue;
    std::int64_t cost = 0;
    for (const std::int32_t own : by_node_[node].job_priorities) cost += ranks.at(own);
    by_cost[cost].push_back(node);
  }
  std::vector<NodeId> ordered;
  for (const auto& [cost, alike] : by_cost) ordered.insert(ordered.end(), alike.begin(), alike.end());
  return ordered;
}

/// As in koord-scheduler, the filters judge each member by what PreFilter worked out for the attempt's pod.
JobPreemption::Placement JobPreemption::fill(Attempt& attempt, NodeId node, std::span<const PodId> members,
                                             Rejections& reasons) {
  const std::vector<PodId>& possible = by_node_[node].pods;
  NodeTrial trial(handle_, attempt, node);
  for (const PodId pod : possible) trial.remove(pod);
  Placement placement{node};
  for (const PodId member : members) {
    if (!handle_.passes(attempt, node, reasons)) break;
    placement.members.push_back(member);
    trial.add(member);
  }
  if (placement.members.empty()) return placement;

  // The attempt's pod stands for the last.
  trial.remove(placement.members.back());
  Rejections ignored;
  for (const PodId pod : possible) {
    trial.add(pod);
    if (handle_.passes(attempt, node, ignored)) continue;
    trial.remove(pod);
    placement.victims.push_back(pod);
  }
  return placement;
}

PostFilterResult JobPreemption::preempt(Attempt& attempt, const Diagnosis& diagnosis, std::span<const PodId> job) {
  if (!attempt.spec().may_preempt.value_or(true))
    return {Status::unschedulable("not eligible due to preemptionPolicy=Never.")};
  const NodeSet hopeful = nodes_where_evictions_may_help(diagnosis, world_.cluster());
  if (awaits_earlier_victims(attempt, hopeful, job))
    return {Status::unschedulable("not eligible due to terminating pod on the nominated node.")};
  for (const PodId member : job) world_.nominate(member, no_node);

  const std::vector<NodeId> nodes = cheapest_first(hopeful, attempt.pod_class.priority);
  std::vector<Placement> plan;
  Rejections reasons;
  std::span<const PodId> left = job;
  for (const NodeId node : nodes) {
    Placement placement = fill(attempt, node, left, reasons);
    left = left.subspan(placement.members.size());
    if (!placement.members.empty()) plan.push_back(std::move(placement));
    if (left.empty()) return carry_out(attempt, diagnosis, plan);
  }
  const std::uint32_t node_count = world_.cluster().node_count();
  FitMessage message;
  message.add(reasons);
  message.add("no potential victims", nodes.empty() ? hopeful.count() : 0);
  message.add("Preemption is not helpful for scheduling", node_count - hopeful.count());
  return {.status = Status::unschedulable(message.text(node_count)),
          .nominated = no_node,
          .preemption = {{.begins_at = 0, .counts_nodes = true}}};
}

PostFilterResult JobPreemption::carry_out(Attempt& attempt, const Diagnosis& diagnosis,
                                          const std::vector<Placement>& plan) {
  const bool evicts = std::ranges::any_of(plan, [](const Placement& one) { return !one.victims.empty(); });
  const bool was_futile = std::ranges::any_of(plan, [&](const Placement& one) {
    return std::ranges::any_of(one.members, [&](PodId member) { return futile_.has_evicted_in_vain(member); });
  });
  if (evicts && was_futile) return {{Code::unresolvable}};

  for (const auto& [node, members, victims] : plan) {
    for (const PodId victim : victims) world_.evict(victim, attempt.id, coscheduling_name);
    for (const PodId rival : world_.nominated_to(node)) {
      if (catalog_.class_of(rival).priority < attempt.pod_class.priority) world_.nominate(rival, no_node);
    }
    for (const PodId member : members) world_.nominate(member, node);
  }
  if (plan.size() > 1) {
    world_.notes().warn("koordinator-gang-on-one-node", attempt.pod.meta.place("Pod"),
                        "its gang preempts on several nodes here; by its source, koord-scheduler 1.8 sends all the "
                        "members to the first of them, and may then never start the gang");
  }
  if (!diagnosis.pre_filter.ok()) {
    world_.notes().assume("koordinator-preemption-before-quota",
                          "as in koord-scheduler's source, Coscheduling's preemption finds a node for a pod that is "
                          "over its quota, so the pod stays pending and ElasticQuota's preemption is not reached");
  }
  // With no victim, another attempt would fail as this one did.
  return {{evicts ? Code::success : Code::unresolvable}, world_.nominated_node(attempt.id)};
}

}  // namespace koord::sim
