#include "sim/state/state.hpp"

#include <nlohmann/json.hpp>

#include "sim/scenario/results.hpp"
#include "sim/state/parts.hpp"

namespace koord::sim {
namespace state {
namespace {

void add_pods(StateList& list, const Scheduler& run) {
  const Catalog& catalog = run.catalog();
  for (PodId id = 0; id < catalog.pod_count(); ++id) {
    if (!pod_remains(id, run)) continue;
    const kube::Pod& pod = catalog.pod(id);
    kube::PodOverrides overrides{.uid = kube::uid_or_stand_in(pod.meta, "Pod")};
    if (const Outcome* outcome = run.outcome_of(id)) {
      overrides.node_name = outcome->node != no_node ? catalog.node_name(outcome->node) : "";
      // No scheduler has looked at a pod that is not this one's.
      if (outcome->fate != Outcome::Fate::ignored) {
        overrides.nominated_node = "";
        overrides.failure_message = outcome->message;
        overrides.failure_reason = result_of(*outcome, run).reason;
      }
    }
    const auto added = run.world().annotations().find(id);
    if (added != run.world().annotations().end() && run.cluster().node_of(id) != no_node) {
      overrides.annotations = added->second;
    }
    list.add(pod, overrides);
  }
}

/// A status that counted pods which have since come or gone is dropped, so that the next run computes it.
void add_budgets(StateList& list, const Scheduler& run) {
  const Catalog& catalog = run.catalog();
  std::set<ClassId> moved;
  for (PodId pod = 0; pod < catalog.pod_count(); ++pod) {
    const bool was_placed = run.outcome_of(pod) != nullptr && run.outcome_of(pod)->is_running();
    if (was_placed || (!catalog.pod(pod).node_name.empty() && !pod_remains(pod, run))) {
      moved.insert(catalog.class_id(pod));
    }
  }
  for (const kube::DisruptionBudget& budget : catalog.inventory().budgets) {
    const bool is_stale = std::ranges::any_of(moved, [&](ClassId id) {
      const kube::Meta& pod = *catalog.classes()[id].meta;
      return pod.ns == budget.meta.ns && budget.selector.matches(pod.labels);
    });
    Json patch = Json::object();
    if (is_stale || !budget.allowed) patch["status"] = nullptr;
    list.add({"policy/v1", "PodDisruptionBudget"}, budget.meta, patch);
  }
}

}  // namespace

bool pod_remains(PodId id, const Scheduler& run) {
  if (const Outcome* outcome = run.outcome_of(id)) {
    if (outcome->fate == Outcome::Fate::placed) return run.cluster().node_of(id) != no_node;
    return outcome->fate != Outcome::Fate::not_created;
  }
  const kube::Pod& pod = run.catalog().pod(id);
  if (pod.is_pending()) return false;
  return pod.finished || run.cluster().node_of(id) != no_node || run.catalog().find_node(pod.node_name) == no_node;
}

bool is_collected(const kube::Meta& claim, const Scheduler& run) {
  if (claim.controller.kind != "Pod") return false;
  const PodId owner = run.catalog().find_pod(claim.ns, claim.controller.name);
  return owner != no_pod && !pod_remains(owner, run);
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

void write_state(doc::Writer& out, const Scheduler& run) {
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
  add_unchanged(list, {"v1", "ResourceQuota"}, inventory.quotas);
  add_unchanged(list, {"v1", "Service"}, inventory.services);
  for (const NodeId node : run.catalog().nodes_by_name()) {
    if (run.cluster().nodes().test(node)) list.add(run.catalog().node(node));
  }
  for (const auto& [kind, objects] : inventory.custom) {
    for (const kube::CustomObject& object : objects) list.add({object.api_version, kind}, object.meta);
  }
  state::add_storage(list, run);
  state::add_devices(list, run);
  // Pods come before workloads, so that those which a controller makes again queue behind those that were waiting.
  state::add_pods(list, run);
  state::add_workloads(list, run);
  state::add_budgets(list, run);
  std::vector<std::string> skipped;
  for (const auto& [resource, place] : inventory.coverage.missing()) skipped.emplace_back(resource);
  list.finish(skipped);
}

}  // namespace koord::sim
