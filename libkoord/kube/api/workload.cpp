#include "kube/api/workload.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "kube/api/template_digest.hpp"

namespace koord::kube {
namespace {

using Kind = Workload::Kind;

std::int64_t count_at(const doc::Field& field, std::int64_t fallback) {
  return field.integer_in(0, INT32_MAX, fallback);
}

void decode_rolling_bounds(const doc::Field& rolling, Workload::Rollout& rollout) {
  rollout.max_surge = CountOrPercent::decode(rolling["maxSurge"]).value_or(rollout.max_surge);
  rollout.max_unavailable = CountOrPercent::decode(rolling["maxUnavailable"]).value_or(rollout.max_unavailable);
  if (rollout.max_surge.number == 0 && rollout.max_unavailable.number == 0) {
    rolling["maxUnavailable"].fail("may not be 0 when maxSurge is 0");
  }
  if (rollout.max_unavailable.is_percent && rollout.max_unavailable.number > 100) {
    rolling["maxUnavailable"].fail("must be at most 100%");
  }
}

void decode_deployment(const doc::Field& spec, Workload& workload) {
  const doc::Field strategy = spec["strategy"], rolling = strategy["rollingUpdate"];
  workload.rollout.recreates = strategy["type"].choice({"RollingUpdate", "Recreate"}, 0) == 1;
  if (workload.rollout.recreates && rolling) rolling.fail("may not be set with type Recreate");
  decode_rolling_bounds(rolling, workload.rollout);
  workload.is_paused = spec["paused"].boolean(false);
}

/// The defaults that StatefulSets and DaemonSets share.
Workload::Rollout one_at_a_time(const doc::Field& strategy) {
  return {.on_delete = strategy["type"].choice({"RollingUpdate", "OnDelete"}, 0) == 1,
          .max_surge = {0},
          .max_unavailable = {1}};
}

void decode_daemon_set(const doc::Field& object, Workload& workload) {
  const doc::Field strategy = object["spec"]["updateStrategy"], rolling = strategy["rollingUpdate"];
  Workload::Rollout& rollout = workload.rollout;
  rollout = one_at_a_time(strategy);
  workload.template_generation = object["metadata"]["annotations"][template_generation_annotation].text();
  if (rollout.on_delete) return;
  decode_rolling_bounds(rolling, rollout);
  if (workload.meta.is_raw() && rollout.max_surge.number != 0 && rollout.max_unavailable.number != 0) {
    rolling["maxSurge"].fail("may be set only if maxUnavailable is 0");
  }
}

void decode_replica_set(const doc::Field& object, Workload& workload) {
  const doc::Field annotations = object["metadata"]["annotations"];
  workload.desired_replicas = parse_integer(annotations[desired_replicas_annotation].string(""));
  workload.max_replicas = parse_integer(annotations[max_replicas_annotation].string(""));
}

void decode_stateful_set(const doc::Field& object, Workload& workload) {
  const doc::Field spec = object["spec"], rolling = spec["updateStrategy"]["rollingUpdate"];
  workload.rollout = one_at_a_time(spec["updateStrategy"]);
  workload.rollout.partition = count_at(rolling["partition"], 0);
  // An API server that has its feature gate off drops maxUnavailable before it could refuse a value.
  workload.rollout.max_unavailable = CountOrPercent::decode(rolling["maxUnavailable"]).value_or(CountOrPercent{1});
  const doc::Field retention = spec["persistentVolumeClaimRetentionPolicy"];
  workload.deletes_claims_when_scaled = retention["whenScaled"].choice({"Retain", "Delete"}, 0) == 1;
  workload.deletes_claims_when_deleted = retention["whenDeleted"].choice({"Retain", "Delete"}, 0) == 1;
  workload.current_revision = object["status"]["currentRevision"].text();
  workload.update_revision = object["status"]["updateRevision"].text();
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

bool has_condition(const doc::Field& status, std::string_view type) {
  for (const doc::Field condition : status["conditions"].items()) {
    if (condition["type"].string("") == type && condition["status"].value().text() != "False") return true;
  }
  return false;
}

/// Adds the ranges of a list such as "1,3-5", and returns how many indexes they hold.
std::int64_t add_ended_indexes(const doc::Field& list, Workload& job) {
  std::int64_t count = 0;
  for (const std::string_view range : split(list.string(""), ",")) {
    const std::size_t dash = range.find('-');
    const auto first = parse_integer(range.substr(0, dash));
    const auto last = dash == std::string_view::npos ? first : parse_integer(range.substr(dash + 1));
    if (!first || !last || *last < *first || *last > INT32_MAX) list.fail("must be a list of indexes such as 1,3-5");
    job.ended_indexes.emplace_back(*first, *last);
    count += *last - *first + 1;
  }
  std::ranges::sort(job.ended_indexes);
  return count;
}

/// The first rule that matches decides. Those on exit codes are passed over, as a container's code is not known.
Workload::OnDisruption decode_on_disruption(const doc::Field& policy) {
  using enum Workload::OnDisruption;
  constexpr Workload::OnDisruption actions[] = {count, ignore, fail_job, fail_index};
  for (const doc::Field rule : policy["rules"].items()) {
    for (const doc::Field condition : rule["onPodConditions"].items()) {
      if (condition["type"].string("") != "DisruptionTarget" || condition["status"].string("True") != "True") continue;
      return actions[rule["action"].choice({"Count", "Ignore", "FailJob", "FailIndex"})];
    }
  }
  return count;
}

void decode_job_failures(const doc::Field& spec, const doc::Field& status, Workload& job) {
  if (const doc::Field limit = spec["backoffLimitPerIndex"]) job.backoff_limit_per_index = count_at(limit, 0);
  if (const doc::Field limit = spec["maxFailedIndexes"]) job.max_failed_indexes = count_at(limit, 0);
  job.backoff_limit = count_at(spec["backoffLimit"], job.backoff_limit_per_index ? INT32_MAX : job.backoff_limit);
  job.failed_pods = count_at(status["failed"], 0);
  job.has_failed = has_condition(status, "Failed") || has_condition(status, "FailureTarget");
  job.on_disruption = decode_on_disruption(spec["podFailurePolicy"]);
}

void decode_job(const doc::Field& spec, const doc::Field& status, Workload& workload) {
  decode_job_failures(spec, status, workload);
  const std::int64_t parallelism = count_at(spec["parallelism"], 1);
  workload.parallelism = parallelism;
  if (spec["completions"] || !spec["parallelism"]) workload.completions = count_at(spec["completions"], 1);
  const std::int64_t succeeded = count_at(status["succeeded"], 0);
  add_ended_indexes(status["completedIndexes"], workload);
  const std::int64_t failed_indexes = add_ended_indexes(status["failedIndexes"], workload);
  // Without completions, the first success ends the making of pods.
  std::int64_t left = succeeded > 0 ? 0 : parallelism;
  if (workload.completions) left = *workload.completions - succeeded - failed_indexes;
  const bool has_ended =
      workload.has_failed || has_condition(status, "Complete") || has_condition(status, "SuccessCriteriaMet");
  const bool is_idle = spec["suspend"].boolean(false) || has_ended;
  workload.replicas = is_idle ? 0 : std::clamp<std::int64_t>(left, 0, parallelism);
  workload.completions_left = std::max<std::int64_t>(0, left);
  if (const doc::Field seconds = spec["activeDeadlineSeconds"]) workload.deadline = seconds.integer();
  if (const doc::Field time = status["startTime"]) workload.start_time = time.timestamp();
  if (const doc::Field time = status["completionTime"]) workload.completion_time = time.timestamp();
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

void decode_template(const doc::Field& object, std::string_view kind, Workload& workload, SpecPool& specs, Notes& notes,
                     bool keep_template) {
  const doc::Field pod = template_of(object, kind);
  workload.pod = Pod::decode_template(pod, specs, notes);
  workload.pod.has_stored_template = !workload.meta.is_raw();
  if (is_from_first_snapshots(object, kind)) workload.pod.security = nullptr;
  if (keep_template) workload.pod.meta.document = doc::Document(pod);
  workload.template_digest = template_digest(object, kind);
  workload.restarted_at = pod["metadata"]["annotations"][restarted_at_annotation].text();
}

}  // namespace

Workload Workload::decode(const doc::Field& object, Kind kind, SpecPool& specs, Notes& notes, bool keep_template) {
  Workload workload{.kind = kind};
  workload.meta = decode_meta(object, workload.kind_name(), notes);
  const doc::Field outer = object["spec"];
  const doc::Field spec = kind == Kind::cron_job ? outer["jobTemplate"]["spec"] : outer;
  switch (kind) {
    case Kind::deployment: decode_deployment(spec, workload); break;
    case Kind::stateful_set: decode_stateful_set(object, workload); break;
    case Kind::replica_set: decode_replica_set(object, workload); break;
    case Kind::replication_controller: break;
    case Kind::daemon_set: decode_daemon_set(object, workload); break;
    case Kind::job: decode_job(spec, object["status"], workload); break;
    case Kind::cron_job:
      decode_job(spec, {}, workload);
      if (outer["suspend"].boolean(false)) workload.replicas = 0;
      break;
  }
  if (workload.has_replicas()) workload.replicas = count_at(spec["replicas"], 1);
  decode_template(object, workload.kind_name(), workload, specs, notes, keep_template);
  decode_selector(spec["selector"], workload);
  return workload;
}

std::optional<Workload> Workload::decode_revision(const doc::Field& object, SpecPool& specs, Notes& notes,
                                                  bool keep_template) {
  Workload revision{decode_meta(object, Scope::namespaced, notes)};
  const Owner& owner = revision.meta.controller;
  if (owner.api_version != "apps/v1" || (owner.kind != "StatefulSet" && owner.kind != "DaemonSet")) return std::nullopt;
  revision.kind = owner.kind == "StatefulSet" ? Kind::stateful_set : Kind::daemon_set;
  revision.replicas = 0;
  revision.revision = object["revision"].integer(0);
  decode_template(object, "ControllerRevision", revision, specs, notes, keep_template);
  return revision;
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

std::string Workload::title() const {
  if (stands_for_its_owner) return meta.controller.kind + " " + meta.ns + "/" + meta.controller.name;
  return std::string(kind_name()) + " " + meta.key();
}

void Workload::keep_live() {
  if (live == nullptr) live = std::make_shared<const Workload>(*this);
}

void Workload::scale_to(std::int64_t count) {
  if (!meta.is_raw()) keep_live();
  replicas = count;
}

std::string_view Workload::api_version() const { return find_built_in_kind(kind_name())->api_version; }

}  // namespace koord::kube
