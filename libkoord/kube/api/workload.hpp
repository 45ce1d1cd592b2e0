#pragma once

#include "kube/api/pod.hpp"
#include "kube/api/policy.hpp"

namespace koord::kube {

/// An object whose controller makes pods.
struct Workload {
  enum class Kind { deployment, replica_set, replication_controller, stateful_set, daemon_set, job, cron_job };

  struct ClaimTemplate {
    std::string name;
    ClaimSpec spec;
  };

  /// How a Deployment replaces its pods.
  struct Rollout {
    bool recreates = false;
    CountOrPercent max_surge{25, true};
    CountOrPercent max_unavailable{25, true};
  };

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

  static Workload decode(const doc::Field& object, Kind kind, SpecPool& specs, Notes& notes, bool keep_template);
  /// Whether its kind has spec.replicas, as a DaemonSet, a Job and a CronJob do not.
  bool has_replicas() const;
  /// A Job or a CronJob.
  bool is_batch() const { return kind == Kind::job || kind == Kind::cron_job; }
  std::string_view kind_name() const;
  std::string_view api_version() const;
  /// "Deployment shop/web"
  std::string title() const { return std::string(kind_name()) + " " + meta.key(); }
};

}  // namespace koord::kube
