#include "sim/scenario/results.hpp"

#include <unordered_map>

#include "base/text.hpp"
#include "sim/scenario/remedy.hpp"

namespace koord::sim {
namespace {

std::int64_t bounded(__int128 sum) { return static_cast<std::int64_t>(std::min<__int128>(sum, INT64_MAX)); }

ResourceUse use_of(ResourceId id, const Cluster& cluster) {
  const Allocatable& allocatable = cluster.catalog().allocatable(id);
  const Usage& usage = cluster.usage(id);
  __int128 allocatable_sum = 0, requested_sum = 0;
  cluster.nodes().for_each([&](NodeId node) {
    allocatable_sum += allocatable.amount[node];
    requested_sum += usage.used[node];
  });
  ResourceUse use{allocatable.name, bounded(allocatable_sum), bounded(requested_sum), allocatable.amount};
  for (const __int128 used : usage.used) use.requested_by_node.push_back(bounded(used));
  return use;
}

/// The reason of the pod's PodScheduled condition, where Kubernetes has one.
std::string_view reason_of(Outcome::Fate fate) {
  switch (fate) {
    case Outcome::Fate::placed: break;
    case Outcome::Fate::unschedulable: return "Unschedulable";
    case Outcome::Fate::error: return "SchedulerError";
    case Outcome::Fate::not_enqueued: return "SchedulingGated";
    case Outcome::Fate::not_created: return "NotCreated";
    case Outcome::Fate::ignored: return "NoProfile";
  }
  return "";
}

PodList pod_list(std::span<const PodId> pods, const Catalog& catalog) {
  PodList list;
  for (const PodId pod : pods) list.push_back(&catalog.pod(pod));
  return list;
}

/// Pods of one class differ only in name, so they have the same nearest node. Only the first few classes are asked.
std::vector<UnplacedGroup::Advice> advice_for(const UnplacedGroup& group, Scheduler& run) {
  constexpr std::size_t most_classes = 6;
  std::vector<UnplacedGroup::Advice> all;
  std::map<ClassId, std::optional<std::size_t>> advice_by_class;
  const auto position_of_advice = [&](PodId pod) -> std::optional<std::size_t> {
    std::vector<Remedy> nearest = remedies_for(pod, run, 1);
    if (nearest.empty()) return std::nullopt;
    for (std::size_t at = 0; at < all.size(); ++at) {
      if (all[at].nearest.node == nearest[0].node && all[at].nearest.text() == nearest[0].text()) return at;
    }
    all.push_back({.nearest = std::move(nearest[0])});
    return all.size() - 1;
  };
  for (const std::size_t member : group.members) {
    const PodId pod = run.outcomes()[member].pod;
    const ClassId pod_class = run.catalog().class_id(pod);
    if (!advice_by_class.contains(pod_class)) {
      if (advice_by_class.size() == most_classes) continue;
      advice_by_class[pod_class] = position_of_advice(pod);
    }
    if (const auto position = advice_by_class[pod_class]) all[*position].pods.push_back(&run.catalog().pod(pod));
  }
  return all;
}

/// Equal for pods that fail for the same reasons, whatever the number of nodes behind each.
std::string grouping_key(const Outcome& outcome) {
  return outcome.parts.reasons.empty() ? outcome.message : join(outcome.parts.reasons, "\n");
}

std::vector<UnplacedGroup> group_unplaced(Scheduler& run, std::size_t groups_advised) {
  std::vector<UnplacedGroup> groups;
  std::unordered_map<std::string, std::size_t> positions;
  for (std::size_t at = 0; at < run.outcomes().size(); ++at) {
    const Outcome& outcome = run.outcomes()[at];
    if (outcome.fate == Outcome::Fate::placed) continue;
    const auto [position, is_new] = positions.try_emplace(grouping_key(outcome), groups.size());
    if (is_new) groups.emplace_back();
    groups[position->second].members.push_back(at);
  }
  std::ranges::stable_sort(groups, std::greater(), [](const UnplacedGroup& group) { return group.members.size(); });
  for (UnplacedGroup& group : std::span(groups).first(std::min(groups_advised, groups.size()))) {
    group.advice = advice_for(group, run);
  }
  return groups;
}

}  // namespace

Summary summary_of(const Scheduler& run) {
  Summary summary{.pending = run.outcomes().size(), .victims = run.world().evictions().size()};
  for (const Outcome& outcome : run.outcomes()) {
    if (outcome.fate == Outcome::Fate::placed) ++summary.placed;
    if (outcome.evicted_by != no_pod) ++summary.evicted;
  }
  return summary;
}

ClusterResult result_of(const Cluster& cluster) {
  const Catalog& catalog = cluster.catalog();
  ClusterResult result{.present = cluster.nodes()};
  for (NodeId node = 0; node < catalog.node_count(); ++node) result.nodes.push_back(&catalog.node(node));
  result.nodes_by_name.assign(catalog.nodes_by_name().begin(), catalog.nodes_by_name().end());
  for (ResourceId id = 0; id < catalog.resource_count(); ++id) {
    if (id == resource::pods || id == resource::non_zero_cpu || id == resource::non_zero_memory) continue;
    ResourceUse use = use_of(id, cluster);
    const bool is_always_shown = id == resource::cpu || id == resource::memory;
    if (is_always_shown || use.allocatable > 0 || use.requested > 0) result.resources.push_back(std::move(use));
  }
  result.resources.push_back(use_of(resource::pods, cluster));
  return result;
}

PodResult result_of(const Outcome& outcome, const Scheduler& run) {
  const Catalog& catalog = run.catalog();
  PodResult pod{.pod = &catalog.pod(outcome.pod),
                .priority = catalog.class_of(outcome.pod).priority,
                .node = outcome.node,
                .was_created = outcome.fate != Outcome::Fate::not_created,
                .reason = reason_of(outcome.fate),
                .message = outcome.message,
                .filter_message = std::string(outcome.cause()),
                .preemption_message = outcome.preemption(),
                .victims = pod_list(outcome.victims, catalog)};
  if (outcome.evicted_by != no_pod) pod.evicted_by = &catalog.pod(outcome.evicted_by);
  const auto added = run.world().annotations().find(outcome.pod);
  if (added != run.world().annotations().end()) pod.annotations = &added->second;
  return pod;
}

LossResult result_of(const Loss& loss, const Scheduler& run) {
  LossResult result{.displaced = loss.displaced.size(),
                    .lost = pod_list(loss.lost, run.catalog()),
                    .exceeded_budgets = loss.exceeded_budgets};
  for (const NodeId node : loss.nodes) result.nodes.push_back(run.catalog().node_name(node));
  std::ranges::sort(result.nodes);
  result.placed_again = std::ranges::count_if(
      loss.displaced, [&](PodId pod) { return run.outcome_of(pod) != nullptr && run.outcome_of(pod)->is_running(); });
  return result;
}

RunResult result_of(Experiment& experiment, std::size_t groups_advised) {
  Scheduler& run = experiment.run;
  const Catalog& catalog = run.catalog();
  RunResult result{&catalog.inventory(), result_of(run.cluster()), summary_of(run)};
  result.pods.reserve(run.outcomes().size());
  for (const Outcome& outcome : run.outcomes()) {
    PodResult& pod = result.pods.emplace_back(result_of(outcome, run));
    if (!run.explains(outcome.pod)) continue;
    pod.explanation = std::make_shared<Explanation>(Explanation{outcome.attempts, remedies_for(outcome.pod, run)});
  }
  if (groups_advised > 0) result.unplaced_groups = group_unplaced(run, groups_advised);
  for (const Eviction& eviction : run.world().evictions()) {
    result.evictions.push_back({&catalog.pod(eviction.victim), &catalog.pod(eviction.preemptor), eviction.node});
  }
  for (const Event& event : run.world().events()) {
    result.events.push_back({&catalog.pod(event.pod), event.is_warning, event.reason, event.message, event.time});
  }
  if (experiment.loss) result.drain = result_of(*experiment.loss, run);
  result.rollouts = experiment.rollouts;
  return result;
}

kube::Notes notes_of(const Scheduler& run) {
  kube::Notes notes = run.catalog().inventory().notes;
  notes.add_all(run.world().notes());
  return notes;
}

}  // namespace koord::sim
