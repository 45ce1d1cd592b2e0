#include "sim/commands/explained.hpp"

#include <fmt/core.h>

#include <set>

#include "base/text.hpp"
#include "kube/controllers/edits.hpp"
#include "sim/scenario/remedy.hpp"
#include "sim/scenario/seeds.hpp"

namespace koord::sim {
namespace {

std::pair<std::string, std::string> namespace_and_name(const std::string& key) {
  const std::size_t slash = key.find('/');
  if (slash == std::string::npos) return {"default", key};
  return {key.substr(0, slash), key.substr(slash + 1)};
}

bool names_all(const std::vector<std::string>& keys) { return std::ranges::count(keys, "all") > 0; }

/// Null for a key that is to be taken as a pod's name: one that a pod has, or that no workload has.
const kube::Workload* workload_named(const std::string& key, const kube::Inventory& inventory) {
  const std::pair<std::string, std::string> parts = namespace_and_name(key);
  const bool has_kind = parts.second.find('/') != std::string::npos;
  const auto has_it = [&](const auto& list) { return list.find(parts.first, parts.second) != nullptr; };
  if (!has_kind && (has_it(inventory.pods) || std::ranges::none_of(inventory.workloads, has_it))) return nullptr;
  using enum kube::Workload::Kind;
  return &kube::find_workload(
      key, parts.first, {deployment, stateful_set, daemon_set, replica_set, replication_controller, job, cron_job},
      {.field = "--explain"}, inventory);
}

std::vector<PodId> pods_of(const kube::Workload& workload, const Catalog& catalog) {
  const kube::Inventory& inventory = catalog.inventory();
  std::vector<PodId> pods;
  for (const PodClass& pod_class : catalog.classes()) {
    if (inventory.controller_of(*pod_class.meta) == &workload ||
        inventory.top_controller_of(*pod_class.meta) == &workload)
      pods.insert(pods.end(), pod_class.pods.begin(), pod_class.pods.end());
  }
  std::ranges::sort(pods);
  return pods;
}

/// In a fork, the pod is taken off its node and given to the scheduler, which may evict no other for it.
RunningPodResult place_again(PodId id, const Engine& engine, Answer& answer) {
  RunOptions options = with_seed(engine.options(), engine.options().ties.seed);
  options.explains = [](PodId) { return true; };
  options.ties.preferred.assign(engine.catalog().pod_count(), no_node);
  options.ties.preferred[id] = engine.cluster().node_of(id);
  Scheduler& scheduler = answer.keep<Engine>(engine, std::move(options)).scheduler();
  scheduler.world().remove(id);
  scheduler.stop_preempting();
  scheduler.schedule({&id, 1});
  const Outcome& outcome = *scheduler.outcome_of(id);
  PodResult again{.id = id, .pod = &engine.catalog().pod(id), .node = outcome.node, .message = outcome.message};
  again.explanation = std::make_shared<Explanation>(
      Explanation{&scheduler.records(), outcome.stored_attempts, remedies_for(id, scheduler)});
  return {engine.cluster().node_of(id), std::move(again)};
}

}  // namespace

PodTest named_pods(const std::vector<std::string>& keys, const Catalog& catalog) {
  if (names_all(keys)) return [](PodId) { return true; };
  std::set<PodId> pods;
  for (const std::string& key : keys) {
    if (const kube::Workload* workload = workload_named(key, catalog.inventory())) {
      std::ranges::copy(pods_of(*workload, catalog), std::inserter(pods, pods.end()));
      continue;
    }
    const auto [ns, name] = namespace_and_name(key);
    const PodId pod = catalog.find_pod(ns, name);
    pods.insert({pod, catalog.successor_of(pod)});
  }
  return [pods = std::move(pods)](PodId pod) { return pods.contains(pod); };
}

void check_named_pods(const std::vector<std::string>& keys, const RunResult& run) {
  if (keys.empty() || names_all(keys)) return;
  std::vector<std::string> pending;
  for (const PodResult& pod : run.pods) pending.push_back(pod.pod->meta.key());
  for (const std::string& key : keys) {
    if (workload_named(key, *run.inventory) != nullptr) continue;
    const auto [ns, name] = namespace_and_name(key);
    if (std::ranges::count(pending, fmt::format("{}/{}", ns, name)) > 0) continue;
    const kube::Pod* known = run.inventory->pods.find(ns, name);
    if (known != nullptr && !known->planned) {
      throw Error::bad_input(fmt::format("pod {} is not pending", key), {.field = "--explain"},
                             known->meta.controller ? "name its workload, to see where a running pod would go" : "");
    }
    const std::string hint = did_you_mean(key, std::vector<std::string_view>(pending.begin(), pending.end()));
    throw Error::bad_input(fmt::format("there is no pod {}, and no such workload", key), {.field = "--explain"},
                           hint.empty() ? "give NAMESPACE/NAME, as -o wide lists them, or all" : hint);
  }
}

std::vector<RunningPodResult> explain_running(const std::vector<std::string>& keys, const Engine& engine,
                                              const RunResult& run, Answer& answer) {
  std::vector<RunningPodResult> results;
  for (const std::string& key : keys) {
    const kube::Workload* workload = key == "all" ? nullptr : workload_named(key, *run.inventory);
    if (workload == nullptr) continue;
    const std::vector<PodId> pods = pods_of(*workload, engine.catalog());
    if (std::ranges::any_of(pods, [&](PodId pod) { return run.find(pod) != nullptr; })) continue;
    const auto running = std::ranges::find_if(
        pods, [&](PodId pod) { return is_active(engine.api().phase(pod)) && is_bound(engine.api().phase(pod)); });
    if (running == pods.end()) {
      throw Error::bad_input(fmt::format("{} has no pod, and wants none", workload->title()), {.field = "--explain"},
                             workload->has_replicas() ? fmt::format("add --scale {}=1", workload->meta.key()) : "");
    }
    results.push_back(place_again(*running, engine, answer));
  }
  return results;
}

PodTest sample_pods(const Catalog& catalog) {
  constexpr std::size_t most = 40;
  return [&catalog, pods = std::set<PodId>(), classes = std::set<ClassId>(),
          workloads = std::set<std::string>()](PodId pod) mutable {
    const bool is_of_a_new_class = pods.size() < most && classes.insert(catalog.class_id(pod)).second;
    if (is_of_a_new_class && workloads.insert(workload_title(catalog.pod(pod), catalog.inventory())).second)
      pods.insert(pod);
    return pods.contains(pod);
  };
}

}  // namespace koord::sim
