#include "sim/scenario/results.hpp"

#include "kube/controllers/owners.hpp"
#include "sim/cluster/node_index.hpp"
#include "sim/scenario/koordinator_result.hpp"
#include "sim/scenario/obstacles.hpp"
#include "sim/scenario/pools_result.hpp"
#include "sim/scenario/remedy.hpp"
#include "sim/scenario/unplaced_groups.hpp"

namespace koord::sim {
namespace {

std::int64_t bounded(__int128 sum) { return static_cast<std::int64_t>(std::min<__int128>(sum, INT64_MAX)); }

ResourceUse use_of(ResourceId id, const Cluster& cluster) {
  const Allocatable& allocatable = cluster.catalog().allocatable(id);
  const Usage& usage = cluster.usage(id);
  __int128 allocatable_sum = 0, requested_sum = 0;
  cluster.nodes().for_each([&](NodeId node) {
    allocatable_sum += allocatable.amount[node];
    requested_sum += usage.used[node] - cluster.aside(id, node);
  });
  ResourceUse use{allocatable.name, bounded(allocatable_sum), bounded(requested_sum), allocatable.amount};
  use.requested_by_node.resize(usage.used.size());
  for (NodeId node = 0; node < cluster.catalog().node_count(); ++node)
    use.requested_by_node[node] = bounded(usage.used[node] - cluster.aside(id, node));
  return use;
}

/// The reason of the pod's PodScheduled condition, where Kubernetes has one.
std::string_view reason_of(Outcome::Fate fate) {
  switch (fate) {
    case Outcome::Fate::placed: break;
    case Outcome::Fate::unschedulable: return "Unschedulable";
    case Outcome::Fate::error: return "SchedulerError";
    case Outcome::Fate::not_enqueued: return "SchedulingGated";
    case Outcome::Fate::ignored: return "NoProfile";
  }
  return "";
}

PodList pod_list(std::span<const PodId> pods, const Catalog& catalog) {
  PodList list;
  for (const PodId pod : pods) list.push_back(&catalog.pod(pod));
  return list;
}

PodResult new_result(PodId id, const Catalog& catalog) {
  return {.id = id, .pod = &catalog.pod(id), .priority = catalog.class_of(id).priority};
}

void set_failure(PodResult& pod, std::string_view reason, const std::string& message) {
  pod.reason = reason;
  pod.message = message;
  pod.filter_message = message;
}

/// Nothing for a pod that is of no more interest: one that its controller has deleted again, or that runs on the node
/// which it named itself.
std::optional<PodResult> result_of_tried(PodId id, const Engine& engine) {
  const Outcome* outcome = engine.scheduler().outcome_of(id);
  const Phase phase = engine.api().phase(id);
  PodResult pod = new_result(id, engine.catalog());
  if (const Kubelets::Problem* problem = engine.kubelets().problem_of(id)) {
    // A node that is down needs no daemon.
    const bool is_needless =
        problem->kind == Kubelets::Problem::Kind::node_unreachable && kube::belongs_to_its_node(pod.pod->meta);
    if (is_needless) return std::nullopt;
    pod.node = engine.cluster().node_of(id);
    set_failure(pod, pod.node == no_node ? "RefusedByKubelet" : "CannotStart", problem->message);
    return pod;
  }
  if (outcome == nullptr) return std::nullopt;
  const bool has_no_successor =
      engine.options().arrival == Arrival::one_by_one || engine.api().ownership().owner_of(id) == no_owner;
  const bool is_evicted = outcome->evicted_by != no_pod && has_no_successor;
  if (!is_active(phase) && !is_evicted && !pod.pod->extras().turns.any()) return std::nullopt;
  pod.node = outcome->node;
  if (is_evicted) pod.evicted_by = &engine.catalog().pod(outcome->evicted_by);
  if (outcome->fate != Outcome::Fate::placed) {
    pod.reason = reason_of(outcome->fate);
    pod.message = outcome->message;
    pod.filter_message = outcome->readable_cause();
    pod.preemption_message = outcome->preemption();
  }
  return pod;
}

std::vector<PodResult> pod_results(const Engine& engine) {
  std::vector<PodResult> pods;
  const std::vector<PodId> tried = engine.tried_pods();
  pods.reserve(tried.size());
  for (const PodId id : tried) {
    if (std::optional<PodResult> pod = result_of_tried(id, engine)) pods.push_back(std::move(*pod));
  }
  const std::size_t existing = pods.size();
  for (const MissingPod& missing : engine.missing_pods()) {
    PodResult& pod = pods.emplace_back(new_result(missing.pod, engine.catalog()));
    pod.was_created = false;
    pod.waits_for_another = !missing.is_refused;
    set_failure(pod, "NotCreated", missing.reason);
  }
  if (pods.size() > existing) std::ranges::stable_sort(pods, {}, &PodResult::id);

  const World& world = engine.scheduler().world();
  const auto find = [&](PodId id) {
    const auto found = std::ranges::lower_bound(pods, id, {}, &PodResult::id);
    return found != pods.end() && found->id == id ? &*found : nullptr;
  };
  for (const Eviction& eviction : world.evictions()) {
    if (PodResult* preemptor = find(eviction.preemptor))
      preemptor->victims.push_back(&engine.catalog().pod(eviction.victim));
  }
  for (const auto& [id, annotations] : world.annotations()) {
    if (PodResult* pod = find(id)) pod->annotations = &annotations;
  }
  return pods;
}

Summary summary_of(const RunResult& result) {
  Summary summary{.pending = result.pods.size(), .victims = result.evictions.size()};
  for (const PodResult& pod : result.pods) {
    if (pod.node == no_node) continue;
    ++summary.placed;
    if (!pod.is_running()) ++summary.not_running;
  }
  return summary;
}

/// All the losses of the run, as one.
LossResult loss_result(const Engine& engine, const RunResult& run) {
  const Catalog& catalog = engine.catalog();
  const std::set<PodId> lost(engine.api().lost().begin(), engine.api().lost().end());
  LossResult result{.kind = engine.losses().back().kind, .is_finished = !engine.is_draining()};
  for (const NodeLoss& loss : engine.losses()) {
    for (const NodeId node : loss.nodes) result.nodes.push_back(catalog.node_name(node));
    std::ranges::copy(loss.exceeded_budgets, std::back_inserter(result.exceeded_budgets));
    for (const PodId id : loss.pods) {
      const bool has_stayed = is_active(engine.api().phase(id)) && !engine.has_tried(id);
      if (!has_stayed && catalog.pod(id).spec->has_empty_dir) result.with_empty_dirs.push_back(&catalog.pod(id));
      if (has_stayed) {
        result.not_evicted.push_back(&catalog.pod(id));
      } else if (lost.contains(id)) {
        result.lost.push_back(&catalog.pod(id));
      } else {
        const PodResult* successor = run.find(catalog.successor_of(id));
        ++result.displaced;
        if (successor == nullptr || successor->is_running()) ++result.placed_again;
      }
    }
  }
  std::ranges::sort(result.nodes);
  return result;
}

}  // namespace

NodeSet nodes_in_use(const Cluster& cluster) {
  const auto& index = cluster.catalog().derived<NodeIndex>();
  NodeSet nodes = cluster.nodes();
  nodes -= index.cordoned();
  nodes -= cluster.cordoned();
  nodes -= cluster.unreachable();
  cluster.nodes().for_each([&](NodeId node) {
    if (kube::is_unreachable(cluster.catalog().node(node))) nodes.reset(node);
  });
  return nodes;
}

ClusterResult cluster_result(const Cluster& cluster) {
  const Catalog& catalog = cluster.catalog();
  ClusterResult result{.present = cluster.nodes(), .in_use = nodes_in_use(cluster)};
  for (NodeId node = 0; node < catalog.node_count(); ++node) result.nodes.push_back(&catalog.node(node));
  std::ranges::copy_if(catalog.nodes_by_name(), std::back_inserter(result.nodes_by_name),
                       [&](NodeId node) { return !catalog.node(node).planned || cluster.nodes().test(node); });
  for (ResourceId id = 0; id < catalog.resource_count(); ++id) {
    if (id == resource::pods || id == resource::non_zero_cpu || id == resource::non_zero_memory) continue;
    ResourceUse use = use_of(id, cluster);
    const bool is_always_shown = id == resource::cpu || id == resource::memory;
    if (is_always_shown || use.allocatable > 0 || use.requested > 0) result.resources.push_back(std::move(use));
  }
  result.resources.push_back(use_of(resource::pods, cluster));
  return result;
}

RunResult outcome_of(const Engine& engine) {
  const Catalog& catalog = engine.catalog();
  const World& world = engine.scheduler().world();
  RunResult result{.inventory = &catalog.inventory(), .pods = pod_results(engine)};
  for (const Eviction& eviction : world.evictions()) {
    result.evictions.push_back({&catalog.pod(eviction.victim), &catalog.pod(eviction.preemptor), eviction.node});
  }
  for (const Event& event : world.events()) {
    result.events.push_back({&catalog.pod(event.pod), event.is_warning, event.reason, event.message, event.time});
  }
  result.summary = summary_of(result);
  std::vector<PodId> lost = engine.api().lost();
  std::ranges::sort(lost);
  result.lost = pod_list(lost, catalog);
  for (const kube::RefusedObject& refused : engine.input().admitted.refused_objects) {
    result.refused_objects.push_back({refused.object, refused.message});
  }
  if (!engine.losses().empty()) result.drain = loss_result(engine, result);
  for (const Controller* controller : engine.controllers().active_controllers()) {
    if (std::optional<Rollout> rollout = controller->rollout()) result.rollouts.push_back(std::move(*rollout));
  }
  result.koordinator.reservations = reservation_results(world);
  result.obstacles = obstacles_in(engine, result);
  return result;
}

RunResult result_of(Engine& engine, std::size_t groups_advised) {
  RunResult result = outcome_of(engine);
  result.cluster = cluster_result(engine.cluster());
  result.pools = pools_result(engine);
  result.koordinator.quotas = quota_results(engine.scheduler().world());
  Scheduler& scheduler = engine.scheduler();
  for (PodResult& pod : result.pods) {
    if (!scheduler.explains(pod.id)) continue;
    Explanation explanation;
    if (const Outcome* outcome = pod.was_created ? scheduler.outcome_of(pod.id) : nullptr) {
      explanation = {&scheduler.records(), outcome->stored_attempts, remedies_for(pod.id, scheduler)};
    }
    pod.explanation = std::make_shared<Explanation>(std::move(explanation));
  }
  if (groups_advised > 0) result.unplaced_groups = group_unplaced(result.pods, engine, groups_advised);
  return result;
}

kube::Notes notes_of(const Engine& engine) {
  kube::Notes notes = engine.catalog().inventory().notes;
  notes.add_all(engine.scheduler().world().notes());
  if (engine.autoscaler() != nullptr) note_autoscaler_rules(engine.catalog().inventory(), notes, engine.keeps_time());
  const auto rolls_out = [](const Controller* controller) { return controller->rollout().has_value(); };
  if (std::ranges::any_of(engine.controllers().active_controllers(), rolls_out)) {
    notes.assume("ready-at-once",
                 "in a rollout, a new pod is ready as soon as it starts, and an old one is gone at once");
  }
  return notes;
}

std::vector<WorkloadResult> workload_results(const Engine& engine) {
  const ApiServer& api = engine.api();
  std::vector<WorkloadResult> workloads;
  for (OwnerId owner = 0; owner < api.ownership().owners().size(); ++owner) {
    const Controller& controller = engine.controllers().controller(owner);
    if (controller.owner().workload == nullptr) continue;
    WorkloadResult workload{.title = controller.owner().workload->title(),
                            .is_rolled_out = controller.is_rolled_out(),
                            .has_failed = controller.status().has_failed || controller.owner().workload->has_failed};
    if (engine.pods_created().contains(owner)) workload.created = engine.pods_created().at(owner);
    for (const MissingPod& missing : controller.missing_pods(api)) {
      if (missing.is_refused && workload.refusal.empty()) workload.refusal = missing.reason;
    }
    for (const Ownership::Group& group : controller.owner().groups) {
      for (const PodId pod : group.pods) {
        const Phase phase = api.phase(pod);
        if (phase == Phase::ready) ++workload.ready;
        if (phase == Phase::pending) ++workload.pending;
        if (phase == Phase::starting) ++workload.starting;
        if (phase == Phase::refused) workload.refusal = engine.kubelets().problem_of(pod)->message;
        if (is_active(phase) && phase != Phase::refused && !engine.catalog().pod(pod).extras().is_outdated)
          ++workload.updated;
      }
    }
    workloads.push_back(std::move(workload));
  }
  return workloads;
}

}  // namespace koord::sim
