#include "sim/report/state.hpp"

#include "doc/read.hpp"
#include "kube/write/encode.hpp"
#include "kube/write/encode_spec.hpp"
#include "sim/report/state_parts.hpp"
#include "sim/report/tally.hpp"

namespace koord::sim {
namespace state {
namespace {

void write_pods(doc::Writer& out, const Scheduler& run) {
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
        overrides.failure_reason = reason_of(outcome->fate);
      }
    }
    const auto added = run.world().annotations().find(id);
    if (added != run.world().annotations().end() && run.cluster().node_of(id) != no_node) {
      overrides.annotations = added->second;
    }
    kube::write_pod(out, pod, overrides);
  }
}

void write_nodes(doc::Writer& out, const Cluster& cluster) {
  for (const NodeId id : cluster.catalog().nodes_by_name()) {
    if (!cluster.nodes().test(id)) continue;
    kube::Node node = cluster.catalog().node(id);
    node.meta.uid = kube::uid_or_stand_in(node.meta, "Node");
    kube::write_node(out, node);
  }
}

/// The ReplicaSet that a Deployment made, or the Job that a CronJob did.
void write_made_workload(doc::Writer& out, const kube::Workload& made, const kube::Workload& maker) {
  const doc::Field spec = maker.meta.document.root()["spec"];
  const auto body = [&](doc::Writer& patch) {
    if (made.kind == kube::Workload::Kind::job) return (void)patch.member("spec", spec["jobTemplate"]["spec"].value());
    const std::string_view hash_label = "pod-template-hash";
    const doc::Document label = doc::parse_json(doc::json_text([&](doc::Writer& labels) {
                                                  labels.begin_object().key("matchLabels").begin_object();
                                                  labels.member(hash_label, made.pod.meta.labels[hash_label]);
                                                  labels.end().end();
                                                }),
                                                "a ReplicaSet's selector");
    patch.key("spec").begin_object().member("replicas", made.replicas);
    patch.key("selector").patched(spec["selector"].value(), label.root().value());
    patch.key("template").begin_object().key("metadata").begin_object();
    kube::encoding::copy_members_except(patch, spec["template"]["metadata"], {"labels"});
    kube::encoding::put_labels(patch, "labels", made.pod.meta.labels);
    patch.end().member("spec", spec["template"]["spec"].value()).end().end();
  };
  write_edited(out, {made.api_version(), made.kind_name()}, made.meta, {.body = body});
}

void write_workloads(doc::Writer& out, const kube::Inventory& inventory) {
  // Their order decides which of them makes its pods first.
  std::vector<const kube::Workload*> all;
  for (const auto& list : inventory.workloads) {
    for (const kube::Workload& workload : list) all.push_back(&workload);
  }
  std::ranges::stable_sort(all, {}, [](const kube::Workload* workload) { return workload->meta.source.order; });
  for (const kube::Workload* workload : all) {
    if (workload->meta.document.root()) {
      const auto body = [&](doc::Writer& patch) {
        if (workload->kind >= kube::Workload::Kind::daemon_set) return;
        patch.key("spec").begin_object().member("replicas", workload->replicas).end();
      };
      write_edited(out, {workload->api_version(), workload->kind_name()}, workload->meta, {.body = body});
    } else {
      write_made_workload(out, *workload, *inventory.controller_of(workload->meta));
    }
  }
}

/// A status that counted pods which have since come or gone is dropped, so that the next run computes it.
void write_budgets(doc::Writer& out, const Scheduler& run) {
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
    write_edited(out, {"policy/v1", "PodDisruptionBudget"}, budget.meta, {.body = [&](doc::Writer& patch) {
                   if (is_stale) patch.key("status").null();
                 }});
  }
}

}  // namespace

void write_edited(doc::Writer& out, Kind kind, const kube::Meta& meta, const Edit& edit) {
  const doc::Field written = meta.document.root();
  const std::string patch = doc::json_text([&](doc::Writer& change) {
    change.begin_object().member("apiVersion", kind.api_version).member("kind", kind.name);
    change.key("metadata").begin_object().member("name", meta.name);
    kube::encoding::put_text(change, "namespace", meta.ns);
    if (!edit.stays_raw) change.member("uid", kube::uid_or_stand_in(meta, kind.name));
    if (const kube::Owner& owner = meta.controller; owner && !written) {
      change.key("ownerReferences").begin_array().begin_object().member("apiVersion", owner.api_version);
      change.member("kind", owner.kind).member("name", owner.name);
      change.member("uid", kube::uid_or_stand_in({.name = owner.name, .ns = meta.ns}, owner.kind));
      change.member("controller", true).end().end();
    }
    if (edit.metadata) edit.metadata(change);
    change.end();
    if (edit.body) edit.body(change);
    change.end();
  });
  out.patched(written.value(), doc::parse_json(patch, meta.key()).root().value());
}

bool pod_remains(PodId id, const Scheduler& run) {
  if (const Outcome* outcome = run.outcome_of(id)) {
    if (outcome->fate == Outcome::Fate::placed) return run.cluster().node_of(id) != no_node;
    return outcome->fate != Outcome::Fate::not_created;
  }
  const kube::Pod& pod = run.catalog().pod(id);
  if (pod.is_pending()) return false;
  return pod.finished || run.cluster().node_of(id) != no_node || run.catalog().find_node(pod.node_name) == no_node;
}

}  // namespace state

void write_state(doc::Writer& out, const Scheduler& run) {
  using state::write_unchanged;
  const kube::Inventory& inventory = run.catalog().inventory();
  out.key("items").begin_array();
  if (const doc::Field config = inventory.scheduler_config.root()) {
    out.begin_object().member("apiVersion", "kubescheduler.config.k8s.io/v1");
    out.member("kind", "KubeSchedulerConfiguration");
    kube::encoding::copy_members_except(out, config, {"apiVersion", "kind"});
    out.end();
  }
  for (const kube::Namespace& ns : inventory.namespaces) {
    if (ns.meta.document.root()) state::write_edited(out, {"v1", "Namespace"}, ns.meta);
  }
  write_unchanged(out, {"scheduling.k8s.io/v1", "PriorityClass"}, inventory.priority_classes);
  write_unchanged(out, {"node.k8s.io/v1", "RuntimeClass"}, inventory.runtime_classes);
  write_unchanged(out, {"v1", "LimitRange"}, inventory.limit_ranges);
  write_unchanged(out, {"v1", "ResourceQuota"}, inventory.quotas);
  write_unchanged(out, {"v1", "Service"}, inventory.services);
  state::write_nodes(out, run.cluster());
  for (const auto& [kind, objects] : inventory.custom) {
    for (const kube::CustomObject& object : objects) state::write_edited(out, {object.api_version, kind}, object.meta);
  }
  state::write_storage(out, run);
  state::write_devices(out, run);
  // Pods come before workloads, so that those which a controller makes again queue behind those that were waiting.
  state::write_pods(out, run);
  state::write_workloads(out, inventory);
  state::write_budgets(out, run);
  out.end();
}

}  // namespace koord::sim
