#pragma once

#include "kube/api/pod.hpp"
#include "kube/api/policy.hpp"

namespace koord::kube {

constexpr std::string_view desired_replicas_annotation = "deployment.kubernetes.io/desired-replicas";
constexpr std::string_view max_replicas_annotation = "deployment.kubernetes.io/max-replicas";
constexpr std::string_view template_generation_annotation = "deprecated.daemonset.template.generation";

/// An object whose controller makes pods.
struct Workload {
  enum class Kind { deployment, replica_set, replication_controller, stateful_set, daemon_set, job, cron_job };

  struct ClaimTemplate {
    std::string name;
    ClaimSpec spec;
  };

  /// How a Deployment, a StatefulSet or a DaemonSet replaces its pods.
  struct Rollout {
    bool recreates = false;
    /// A pod is replaced only when someone else deletes it.
    bool on_delete = false;
    /// A StatefulSet leaves this many pods, from its first ordinal on, at their revision.
    std::int64_t partition = 0;
    CountOrPercent max_surge{25, true};
    CountOrPercent max_unavailable{25, true};
  };

  /// What a Job's podFailurePolicy does about a pod with the condition DisruptionTarget.
  enum class OnDisruption { count, ignore, fail_job, fail_index };

  Meta meta;
  Kind kind = Kind::deployment;
  LabelSelector selector;
  /// The template, as written.
  Pod pod;
  /// The pods that it wants now. A DaemonSet's come from the nodes instead.
  std::int64_t replicas = 1;
  std::int64_t first_ordinal = 0;
  bool starts_in_order = false;
  bool is_indexed = false;
  std::vector<ClaimTemplate> claim_templates;
  Rollout rollout;
  /// A Deployment that makes no new ReplicaSet, and only scales those that it has.
  bool is_paused = false;
  /// The controller that a Job is left to, if not Kubernetes' own.
  std::string managed_by;

  /// See template_digest.hpp. It is empty where it cannot be known.
  std::string template_digest;
  /// The template's restartedAt annotation, which the digest leaves out.
  std::string restarted_at;
  /// The cluster's object that this one was applied over. A manifest still has no uid: that is the live one's.
  std::shared_ptr<const Workload> live;
  /// Applying it left spec.replicas as it was.
  bool keeps_replicas = false;
  /// The user named its replicas, and no autoscaler overrides that.
  bool is_scaled_by_hand = false;
  /// It stands for the pods that an operator makes for its controller, an add-on's object, and goes by that one's name.
  bool stands_for_its_owner = false;

  // A ReplicaSet's: its Deployment's replicas, without and with the surge, when it was last scaled.
  std::optional<std::int64_t> desired_replicas, max_replicas;

  // A StatefulSet's.
  std::string current_revision, update_revision;
  bool deletes_claims_when_scaled = false;
  bool deletes_claims_when_deleted = false;

  /// A DaemonSet's count of its templates, which its pods have as a label.
  std::string template_generation;
  /// A ControllerRevision's.
  std::int64_t revision = 0;

  // A Job's, or those of a CronJob's Jobs.
  std::int64_t parallelism = 1;
  std::optional<std::int64_t> completions;
  /// How many more of its pods have to succeed.
  std::int64_t completions_left = 0;
  /// In a run in which its pods end, that many are planned, and not only `replicas`.
  bool pods_end = false;
  /// Its activeDeadlineSeconds, and the times of its status in seconds since 1970.
  std::optional<std::int64_t> deadline, start_time, completion_time;
  std::int64_t backoff_limit = 6;
  std::optional<std::int64_t> backoff_limit_per_index, max_failed_indexes;
  std::int64_t failed_pods = 0;
  bool has_failed = false;
  /// The indexes that have completed or failed, as sorted inclusive ranges.
  std::vector<std::pair<std::int64_t, std::int64_t>> ended_indexes;
  OnDisruption on_disruption = OnDisruption::count;

  static Workload decode(const doc::Field& object, Kind kind, SpecPool& specs, Notes& notes, bool keep_template);
  /// A ControllerRevision, with the kind of its controller. Nothing if that is no StatefulSet or DaemonSet.
  static std::optional<Workload> decode_revision(const doc::Field& object, SpecPool& specs, Notes& notes,
                                                 bool keep_template);
  /// Whether its kind has spec.replicas, as a DaemonSet, a Job and a CronJob do not.
  bool has_replicas() const;
  /// A Job or a CronJob.
  bool is_batch() const { return kind == Kind::job || kind == Kind::cron_job; }
  /// How many pods a run may need of it, successors aside.
  std::int64_t pods_to_plan() const { return pods_end && replicas > 0 ? completions_left : replicas; }
  std::string_view kind_name() const;
  std::string_view api_version() const;
  /// "Deployment shop/web"
  std::string title() const;

  /// Keeps the cluster's object in `live` before this one is edited, as applying a manifest does.
  void keep_live();
  void scale_to(std::int64_t count);
};

}  // namespace koord::kube
