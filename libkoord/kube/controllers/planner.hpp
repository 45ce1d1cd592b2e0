#pragma once

#include "kube/controllers/owners.hpp"
#include "kube/controllers/pod_maker.hpp"
#include "kube/controllers/pod_mutations.hpp"
#include "kube/controllers/settle.hpp"

/// Works out each workload's templates, marks the pods of the old ones as outdated, and plans the pods that it may
/// need.
namespace koord::kube {

/// What the planning of all workloads shares.
struct Planning {
  Inventory& inventory;
  const SettleOptions& options;
  QuotaLedger& quotas;
  std::vector<RefusedObject>& refused_objects;
  Admission admission{inventory};
  PodMutations mutations{inventory, options.webhook};
  /// A pod with a lower priority than this may be preempted.
  std::int32_t highest_priority = INT32_MIN;
  /// Whether any node has a NoExecute taint.
  bool has_evicting_taints = false;

  /// Whether something other than its own controller may end the pod.
  bool may_go(const Pod& pod) const;
  /// The pod would stay terminating if it were deleted, so its successor cannot have its name.
  bool would_linger(const Pod& pod) const;
  /// Whether a workload's pod, in a dump that lacks the template it was made from, looks like one of this template.
  bool runs_template(const Pod& pod, const Workload& workload);
  /// Marks a pod as one of an earlier template.
  static void outdate(Pod& pod, bool is_deleted_at_once);
  /// Says so if a workload that was already there lacks pods.
  void note_lacking(const Workload& workload, std::span<Pod* const> pods, std::int64_t lacking);
};

inline bool is_active(const Pod& pod) { return !pod.finished && !pod.meta.terminating; }
/// A manifest or an edit has changed the template that the cluster had.
bool has_new_template(const Workload& workload);
bool have_same_template(const Workload& left, const Workload& right);

// In each, `pods` are those that exist.
void plan_deployment(Workload& deployment, std::vector<Workload*> sets, std::span<Pod* const> pods, Planning& planning);
/// For a ReplicaSet, a ReplicationController or a Job. It gets enough pods to have `most` at once.
void plan_like_pods(const PodMaker::Template& set, std::int64_t most, std::span<Pod* const> pods,
                    const PodChanges& changes, Planning& planning);
void plan_job(Workload& job, const Workload& top, std::span<Pod* const> pods, Planning& planning);
void plan_stateful_set(Workload& set, std::vector<Workload*> revisions, std::span<Pod* const> pods, Planning& planning);
void plan_daemon_set(Workload& set, std::vector<Workload*> revisions, std::span<Pod* const> pods, Planning& planning);

/// All of those, for each workload.
void plan_workloads(Inventory& inventory, const SettleOptions& options, Admitted& admitted);

}  // namespace koord::kube
