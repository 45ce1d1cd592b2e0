

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "base/timestamp.hpp"
#include "kube/api/template_digest.hpp"
#include "kube/controllers/owners.hpp"
#include "sim/state/parts.hpp"

namespace koord::sim::state {
namespace {

using Kind = kube::Workload::Kind;

void set_restart(Json& pod_template, const kube::Workload& workload) {
  pod_template["metadata"]["annotations"][kube::restarted_at_annotation] = workload.restarted_at;
}

Json template_of(const kube::Workload& made) {
  Json pod_template = kube::json_of(made.pod.meta.document.root().value());
  if (!made.restarted_at.empty()) set_restart(pod_template, made);
  return pod_template;
}

/// The spec of the ReplicaSet that a Deployment made, or of the Job that a CronJob did.
Json spec_of_made(const kube::Workload& made, const kube::Workload& maker) {
  const doc::Field written = maker.meta.document.root()["spec"];
  if (made.kind == Kind::job) return kube::json_of(written["jobTemplate"]["spec"].value());
  Json spec{{"selector", kube::json_of(written["selector"].value())}, {"template", template_of(made)}};
  if (const std::string* hash = made.pod.meta.labels.find(kube::template_hash_label)) {
    spec["selector"]["matchLabels"][kube::template_hash_label] = *hash;
    spec["template"]["metadata"]["labels"][kube::template_hash_label] = *hash;
  }
  return spec;
}

void add_job_status(Json& patch, const kube::Workload& job, const ControllerStatus& status) {
  if (status.failed_pods > 0) patch["status"]["failed"] = job.failed_pods + status.failed_pods;
  if (status.has_failed) patch["status"]["conditions"] = Json::array({{{"type", "Failed"}, {"status", "True"}}});
  if (status.failed_indexes.empty()) return;
  std::vector<std::string_view> indexes = split(job.meta.document.root()["status"]["failedIndexes"].string(""), ",");
  std::ranges::copy(status.failed_indexes, std::back_inserter(indexes));
  patch["status"]["failedIndexes"] = join(indexes, ",");
}

/// What the workload's controller would have written to it.
void add_status(Json& patch, const kube::Workload& workload, const Controller& controller) {
  if (workload.kind == Kind::job) add_job_status(patch, workload, controller.status());
  if (workload.kind == Kind::daemon_set)
    patch["metadata"]["annotations"][kube::template_generation_annotation] = workload.template_generation;
  if (workload.kind != Kind::stateful_set) return;
  const bool is_updated = controller.outdated().active + controller.outdated().terminating == 0 &&
                          controller.updated().ready >= workload.replicas;
  patch["status"]["currentRevision"] = is_updated ? workload.update_revision : workload.current_revision;
  patch["status"]["updateRevision"] = workload.update_revision;
}

/// What a Deployment's controller would have written to one of its ReplicaSets.
void add_scale(Json& patch, std::int64_t replicas, const kube::Workload& deployment) {
  patch["spec"]["replicas"] = replicas;
  const std::int64_t surge =
      deployment.rollout.recreates ? 0 : deployment.rollout.max_surge.rounded_up(deployment.replicas);
  Json& annotations = patch["metadata"]["annotations"];
  annotations[kube::desired_replicas_annotation] = std::to_string(deployment.replicas);
  annotations[kube::max_replicas_annotation] = std::to_string(deployment.replicas + surge);
}

void add_revisions(StateList& list, const kube::Inventory& inventory) {
  for (const kube::Workload& revision : inventory.revisions) {
    Json patch = Json::object();
    if (!revision.meta.document.root()) {
      for (const auto& [key, value] : revision.meta.labels) patch["metadata"]["labels"][key] = value;
      patch["revision"] = revision.revision;
      patch["data"]["spec"]["template"] = template_of(revision);
    }
    list.add({"apps/v1", "ControllerRevision"}, revision.meta, patch);
  }
}

}  // namespace

void add_workloads(StateList& list, const Engine& run) {
  const kube::Inventory& inventory = run.catalog().inventory();
  std::map<const kube::Workload*, const Controller*> controllers;
  std::map<const kube::Workload*, std::int64_t> set_replicas;
  for (const Controller* controller : run.controllers().active_controllers()) {
    controllers[controller->owner().workload] = controller;
    for (const auto& [set, replicas] : controller->status().replicas) set_replicas[set] = replicas;
  }
  // Their order decides which of them makes its pods first.
  std::vector<const kube::Workload*> all;
  for (const auto& of_kind : inventory.workloads) {
    for (const kube::Workload& workload : of_kind) all.push_back(&workload);
  }
  std::ranges::stable_sort(all, {}, [](const kube::Workload* workload) { return workload->meta.source.order; });
  for (const kube::Workload* workload : all) {
    // The input lacked this ReplicaSet and its template, and so will the state.
    if (workload->pod.spec == nullptr) continue;
    // It has had its turn.
    if (workload->pod.extras().turns.any()) continue;
    const kube::Workload* maker = inventory.controller_of(workload->meta);
    Json patch = Json::object();
    if (!workload->meta.document.root()) {
      patch["spec"] = spec_of_made(*workload, *maker);
      if (workload->meta.created > 0) patch["metadata"]["creationTimestamp"] = timestamp_text(workload->meta.created);
    } else if (!workload->restarted_at.empty() && !workload->is_batch()) {
      set_restart(patch["spec"]["template"], *workload);
    }
    if (workload->has_replicas()) patch["spec"]["replicas"] = workload->replicas;
    if (set_replicas.contains(workload)) add_scale(patch, set_replicas[workload], *maker);
    if (controllers.contains(workload)) add_status(patch, *workload, *controllers[workload]);
    list.add({workload->api_version(), workload->kind_name()}, workload->meta, patch);
  }
  add_revisions(list, inventory);
}

}  // namespace koord::sim::state
