#include "sim/state/state.hpp"

#include <nlohmann/json.hpp>

#include "doc/read.hpp"
#include "kube/controllers/edits.hpp"
#include "kube/controllers/owners.hpp"
#include "sim/plugins/preemption/budgets.hpp"
#include "sim/scenario/results.hpp"
#include "sim/state/parts.hpp"

namespace koord::sim {
namespace state {
namespace {

void add_pods(StateList& list, const Engine& run) {
  const Catalog& catalog = run.catalog();
  const RunResult result = outcome_of(run);
  std::map<PodId, std::int64_t> index_failures;
  for (const Controller* controller : run.controllers().active_controllers()) {
    const kube::Workload* workload = controller->owner().workload;
    if (workload != nullptr && workload->backoff_limit_per_index)
      index_failures.merge(controller->status().index_failures);
  }
  for (PodId id = 0; id < catalog.pod_count(); ++id) {
    if (!pod_remains(id, run)) continue;
    const kube::Pod& pod = catalog.pod(id);
    const Phase phase = run.api().phase(id);
    const NodeId node = run.cluster().node_of(id);
    kube::PodOverrides overrides{.uid = kube::uid_or_stand_in(pod.meta, "Pod")};
    if (run.has_tried(id)) {
      overrides.node_name = node != no_node ? catalog.node_name(node) : "";
      overrides.is_made_again = !pod.node_name.empty();
      overrides.is_stuck = phase == Phase::starting;
    } else if (phase == Phase::ready && !pod.ready) {
      // It has got the disk that it was waiting for.
      overrides.is_made_again = true;
    } else if (run.kubelets().problem_of(id) != nullptr) {
      overrides.is_stuck = true;
    }
    if (phase == Phase::terminating && !pod.meta.terminating) overrides.deleted = catalog.inventory().newest_timestamp;
    // No scheduler has looked at a pod that is not this one's.
    if (const Outcome* outcome = run.scheduler().outcome_of(id);
        outcome != nullptr && outcome->fate != Outcome::Fate::ignored) {
      overrides.nominated_node = "";
      overrides.failure_message = outcome->message;
      if (phase == Phase::pending) overrides.failure_reason = result.find(id)->reason;
    }
    const auto added = run.scheduler().world().annotations().find(id);
    if (added != run.scheduler().world().annotations().end() && node != no_node) overrides.annotations = added->second;
    if (index_failures.contains(id))
      overrides.annotations.set(kube::index_failures_annotation, std::to_string(index_failures[id]));
    list.add(pod, overrides);
  }
}

void add_nodes(StateList& list, const Engine& run) {
  const Cluster& cluster = run.cluster();
  for (const NodeId id : run.catalog().nodes_by_name()) {
    if (!cluster.nodes().test(id)) continue;
    kube::Node node = run.catalog().node(id);
    if (cluster.cordoned().test(id)) kube::set_unschedulable(node, true);
    for (const kube::Taint& taint : kube::lost_node_taints()) {
      if (cluster.unreachable().test(id) && std::ranges::count(node.taints, taint) == 0) node.taints.push_back(taint);
    }
    list.add(node);
  }
}

void add_quotas(StateList& list, const Engine& run) {
  for (const kube::ResourceQuota& quota : run.catalog().inventory().quotas) {
    Json patch = Json::object();
    for (const auto& [name, amount] : quota.used)
      patch["status"]["used"][name] = run.api().quotas().used_of(quota)[name].text();
    list.add({"v1", "ResourceQuota"}, quota.meta, patch);
  }
}

/// A status that counted pods which have since come or gone is dropped, so that the next run computes it.
void add_budgets(StateList& list, const Engine& run) {
  const Catalog& catalog = run.catalog();
  const kube::ObjectList<kube::DisruptionBudget>& budgets = catalog.inventory().budgets;
  std::set<std::uint32_t> stale;
  for (PodId pod = 0; pod < catalog.pod_count(); ++pod) {
    const bool has_node = run.cluster().node_of(pod) != no_node;
    const bool had_node = run.input().cluster.node_of(pod) != no_node;
    if (has_node == had_node) continue;
    for (const std::uint32_t index : catalog.derived<Budgets>().covering(catalog.class_id(pod))) stale.insert(index);
  }
  for (std::uint32_t index = 0; index < budgets.size(); ++index) {
    const kube::DisruptionBudget& budget = budgets[index];
    Json patch = Json::object();
    if (stale.contains(index) || !budget.allowed) patch["status"] = nullptr;
    list.add({"policy/v1", "PodDisruptionBudget"}, budget.meta, patch);
  }
}

}  // namespace

bool pod_remains(PodId id, const Engine& run) {
  const Phase phase = run.api().phase(id);
  if (phase == Phase::absent || phase == Phase::refused) return false;
  // With --arrival one-by-one, a victim only leaves its node.
  const bool had_node = run.has_tried(id) || run.input().cluster.node_of(id) != no_node;
  return phase == Phase::pending || !had_node || run.cluster().node_of(id) != no_node;
}

bool has_not_joined(std::string_view node_name, const Engine& run) {
  const NodeId node = run.catalog().find_node(node_name);
  return node != no_node && run.catalog().node(node).planned && !run.cluster().nodes().test(node);
}

bool is_collected(const kube::Meta& claim, const Engine& run) {
  if (claim.controller.kind != "Pod" || run.catalog().find_pod(claim.ns, claim.controller.name) == no_pod) return false;
  const PodId owner = run.cluster().find_pod(claim.ns, claim.controller.name);
  return owner == no_pod || !pod_remains(owner, run);
}

Json json_of(const kube::Requirements& requirements) {
  Json list = Json::array();
  for (const kube::Requirement& requirement : requirements) {
    Json entry{{"key", requirement.key},
               {"operator", kube::Requirement::operator_names[static_cast<int>(requirement.op)]}};
    if (!requirement.values.empty()) entry["values"] = requirement.values;
    list.push_back(std::move(entry));
  }
  return list;
}

Json json_of(const kube::NodeSelector& selector) {
  Json terms = Json::array();
  for (const kube::NodeTerm& term : selector.terms) {
    Json entry = Json::object();
    if (!term.expressions.empty()) entry["matchExpressions"] = json_of(term.expressions);
    if (!term.fields.empty()) entry["matchFields"] = json_of(term.fields);
    terms.push_back(std::move(entry));
  }
  return {{"nodeSelectorTerms", terms}};
}

}  // namespace state

void write_state(doc::Writer& out, const Engine& run) {
  using state::add_unchanged;
  const kube::Inventory& inventory = run.catalog().inventory();
  kube::StateList list(out);
  if (const doc::Field config = inventory.scheduler_config.root()) list.add_scheduler_config(config);
  for (const kube::Namespace& ns : inventory.namespaces) {
    if (ns.meta.document.root()) list.add({"v1", "Namespace"}, ns.meta);
  }
  add_unchanged(list, {"scheduling.k8s.io/v1", "PriorityClass"}, inventory.priority_classes);
  add_unchanged(list, {"node.k8s.io/v1", "RuntimeClass"}, inventory.runtime_classes);
  add_unchanged(list, {"v1", "LimitRange"}, inventory.limit_ranges);
  state::add_quotas(list, run);
  add_unchanged(list, {"v1", "Service"}, inventory.services);
  state::add_nodes(list, run);
  for (const auto& [kind, objects] : inventory.custom) {
    if (kind == "Reservation") continue;
    for (const kube::CustomObject& object : objects) {
      if (!object.meta.ns.empty() || !state::has_not_joined(object.meta.name, run))
        list.add({object.api_version, kind}, object.meta);
    }
  }
  state::add_reservations(list, run);
  state::add_storage(list, run);
  state::add_devices(list, run);
  // Pods come before workloads, so that those which a controller makes again queue behind those that were waiting.
  state::add_pods(list, run);
  state::add_workloads(list, run);
  state::add_budgets(list, run);
  std::vector<std::string> skipped;
  for (const auto& [resource, place] : inventory.coverage.missing()) skipped.emplace_back(resource);
  list.finish(skipped, inventory.is_release_named ? "v" + inventory.release.version().text() : "");
}

kube::Inventory state_of(const Engine& run, const kube::LoadOptions& loading) {
  const kube::Inventory& before = run.catalog().inventory();
  kube::Inventory state;
  state.notes = before.notes.with_same_acceptance();
  state.release = before.release;
  state.release_reason = before.release_reason;
  state.is_release_named = before.is_release_named;
  state.coverage = before.coverage;
  state.node_pools = before.node_pools;
  state.newest_timestamp = before.newest_timestamp;
  state.newest_dumped_timestamp = before.newest_dumped_timestamp;
  state.autoscaling = before.autoscaling;
  state.workload_kinds = before.workload_kinds;
  state.tolerates_extended_resources = before.tolerates_extended_resources;
  state.others = before.others;
  for (auto& [kind, objects] : state.others) {
    for (kube::CustomObject& object : objects) {
      object.meta.uid = kube::uid_or_stand_in(object.meta, kind);
      object.meta.is_update = false;
      if (object.manifest.root()) object.live = std::exchange(object.manifest, {});
    }
  }
  Output text = Output::to_memory();
  write_state(*doc::json_writer(text), run);
  const auto load = [&](const doc::Field& item) {
    kube::load_object({item["apiVersion"].string(), item["kind"].string(), item}, loading, state);
  };
  doc::read_text_stream(text.take(), "the state after the step before",
                        {.on_document = [](const doc::Field&) {}, .on_item = load});
  return state;
}

}  // namespace koord::sim
