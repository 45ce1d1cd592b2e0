#include "kube/api/workload.hpp"

#include <algorithm>

namespace koord::kube {
namespace {

using Kind = Workload::Kind;

std::int64_t count_at(const doc::Field& field, std::int64_t fallback) {
  return field.integer_in(0, INT32_MAX, fallback);
}

void decode_deployment(const doc::Field& spec, Workload& workload) {
  const doc::Field strategy = spec["strategy"], rolling = strategy["rollingUpdate"];
  Workload::Rollout& rollout = workload.rollout;
  rollout.recreates = strategy["type"].choice({"RollingUpdate", "Recreate"}, 0) == 1;
  rollout.max_surge = CountOrPercent::decode(rolling["maxSurge"]).value_or(rollout.max_surge);
  rollout.max_unavailable = CountOrPercent::decode(rolling["maxUnavailable"]).value_or(rollout.max_unavailable);
  if (rollout.recreates && rolling) rolling.fail("may not be set with type Recreate");
  if (rollout.max_surge.number == 0 && rollout.max_unavailable.number == 0) {
    rolling["maxUnavailable"].fail("may not be 0 when maxSurge is 0");
  }
  if (rollout.max_unavailable.is_percent && rollout.max_unavailable.number > 100) {
    rolling["maxUnavailable"].fail("must be at most 100%");
  }
  workload.is_paused = spec["paused"].boolean(false);
}

void decode_stateful_set(const doc::Field& spec, Workload& workload) {
  workload.first_ordinal = count_at(spec["ordinals"]["start"], 0);
  workload.starts_in_order = spec["podManagementPolicy"].choice({"OrderedReady", "Parallel"}, 0) == 0;
  workload.claim_templates = doc::decode_each(spec["volumeClaimTemplates"], [](const doc::Field& claim) {
    const doc::Field metadata = claim["metadata"];
    Workload::ClaimTemplate decoded{std::string(metadata["name"].string()), ClaimSpec::decode(claim["spec"])};
    if (const doc::Field name = metadata["annotations"]["volume.beta.kubernetes.io/storage-class"]) {
      decoded.spec.storage_class = name.text();
    }
    return decoded;
  });
}

bool has_ended(const doc::Field& job_status) {
  for (const doc::Field condition : job_status["conditions"].items()) {
    const std::string_view type = condition["type"].string("");
    const bool is_final =
        type == "Complete" || type == "Failed" || type == "FailureTarget" || type == "SuccessCriteriaMet";
    if (is_final && condition["status"].value().text() != "False") return true;
  }
  return false;
}

void decode_job(const doc::Field& spec, const doc::Field& status, Workload& workload) {
  const std::int64_t parallelism = count_at(spec["parallelism"], 1);
  const std::int64_t succeeded = count_at(status["succeeded"], 0);
  // Without completions, the first success ends the making of pods.
  std::int64_t left = succeeded > 0 ? 0 : parallelism;
  if (spec["completions"]) left = count_at(spec["completions"], 0) - succeeded;
  const bool is_idle = spec["suspend"].boolean(false) || has_ended(status);
  workload.replicas = is_idle ? 0 : std::clamp<std::int64_t>(left, 0, parallelism);
  workload.is_indexed = spec["completionMode"].choice({"NonIndexed", "Indexed"}, 0) == 1;
  if (workload.is_indexed && spec["parallelism"] && !spec["completions"]) {
    spec["completions"].fail("is needed with completionMode Indexed");
  }
  if (spec["managedBy"].string("") != "kubernetes.io/job-controller") workload.managed_by = spec["managedBy"].text();
}

void decode_selector(const doc::Field& selector, Workload& workload) {
  if (workload.is_batch()) return;
  const Labels& labels = workload.pod.meta.labels;
  if (workload.kind == Kind::replication_controller) {
    workload.selector = LabelSelector::of(selector.members().empty() ? labels : Labels::decode(selector));
  } else {
    workload.selector = LabelSelector::decode(selector);
  }
  if (workload.selector.requirements.empty()) selector.fail("must select the template's labels");
  if (!workload.selector.matches(labels)) selector.fail("does not match the template's labels");
}

}  // namespace

Workload Workload::decode(const doc::Field& object, Kind kind, SpecPool& specs, Notes& notes, bool keep_template) {
  Workload workload{.kind = kind};
  workload.meta = decode_meta(object, workload.kind_name(), notes);
  const doc::Field outer = object["spec"];
  const doc::Field spec = kind == Kind::cron_job ? outer["jobTemplate"]["spec"] : outer;
  switch (kind) {
    case Kind::deployment: decode_deployment(spec, workload); break;
    case Kind::stateful_set: decode_stateful_set(spec, workload); break;
    case Kind::replica_set:
    case Kind::replication_controller:
    case Kind::daemon_set: break;
    case Kind::job: decode_job(spec, object["status"], workload); break;
    case Kind::cron_job:
      decode_job(spec, {}, workload);
      if (outer["suspend"].boolean(false)) workload.replicas = 0;
      break;
  }
  if (workload.has_replicas()) workload.replicas = count_at(spec["replicas"], 1);

  const doc::Field pod = spec["template"];
  workload.pod = {decode_template_meta(pod), specs.intern(PodSpec::decode(pod["spec"], notes)),
                  pod["spec"]["nodeName"].text()};
  if (keep_template) workload.pod.meta.document = doc::Document(pod);
  decode_selector(spec["selector"], workload);
  return workload;
}

bool Workload::has_replicas() const { return kind != Kind::daemon_set && !is_batch(); }

std::string_view Workload::kind_name() const {
  switch (kind) {
    case Kind::deployment: return "Deployment";
    case Kind::replica_set: return "ReplicaSet";
    case Kind::replication_controller: return "ReplicationController";
    case Kind::stateful_set: return "StatefulSet";
    case Kind::daemon_set: return "DaemonSet";
    case Kind::job: return "Job";
    case Kind::cron_job: break;
  }
  return "CronJob";
}

std::string_view Workload::api_version() const { return find_built_in_kind(kind_name())->api_version; }

}  // namespace koord::kube
