#pragma once

#include "kube/api/inventory.hpp"
#include "sim/result/cluster_result.hpp"
#include "sim/result/explanation.hpp"
#include "sim/result/koordinator_result.hpp"
#include "sim/result/pools.hpp"

/// Results are plain data: a report reads them, and runs no plugin. Their pointers and views are into the input and
/// the finished run, which the Answer keeps.
namespace koord::sim {

using PodList = std::vector<const kube::Pod*>;

/// "Deployment shop/web" for a pod with a controller, and "Pod shop/web" for one without.
std::string workload_title(const kube::Pod& pod, const kube::Inventory& inventory);
/// "shop/a, shop/b, shop/c and 4 more"
std::string some_pods(const PodList& pods);

/// What became of a pod that was pending, or that a controller wanted.
struct PodResult {
  PodId id = no_pod;
  const kube::Pod* pod = nullptr;
  std::int32_t priority = 0;
  /// Where it was bound, even if it was evicted later.
  NodeId node = no_node;
  /// False if admission refused it, or its StatefulSet never got to it. `waits_for_another` tells those apart.
  bool was_created = true;
  bool waits_for_another = false;
  /// Those of its PodScheduled condition, or of whatever refused it. Both are empty if it was bound and has started.
  std::string_view reason;
  std::string message;
  /// That message for people, in two parts: what the filters found, and what preemption did.
  std::string filter_message;
  std::string_view preemption_message;
  const kube::Pod* evicted_by = nullptr;
  PodList victims;
  /// What plugins added to it, or null.
  const kube::Labels* annotations = nullptr;
  /// Null unless one was asked for.
  std::shared_ptr<const Explanation> explanation;

  bool is_running() const { return node != no_node && evicted_by == nullptr && reason.empty(); }
  /// Its message for people, or who evicted it.
  std::string why_not_running() const;
};

/// Pods that fail for the same reasons, whatever the number of nodes behind each.
struct UnplacedGroup {
  /// The nearest node of some of them.
  struct Advice {
    PodList pods;
    Remedy nearest;
  };

  /// Positions in RunResult::pods.
  std::vector<std::size_t> members;
  /// In a varied group, or one far down the list, some pods have none.
  std::vector<Advice> advice;
};

struct EvictionResult {
  const kube::Pod* victim;
  const kube::Pod* preemptor;
  NodeId node;
};

struct EventResult {
  const kube::Pod* pod;
  bool is_warning;
  std::string reason, message;
  Duration time;
};

/// A PodDisruptionBudget that lost more pods at once than it allows.
struct ExceededBudget {
  const kube::DisruptionBudget* budget;
  std::int64_t allowed, disrupted;
};

/// What becomes of the nodes that are lost.
enum class Loss {
  cordoned,     // kubectl drain: they stay, and their pods are evicted as budgets allow
  removed,      // the Nodes are deleted, with their pods
  unreachable,  // they stay, tainted, and their pods are gone and their disks free
};
/// `name` is one of those three.
Loss loss_named(std::string_view name);
std::string_view name_of(Loss loss);

/// What went with some nodes.
struct LossResult {
  Loss kind = Loss::cordoned;
  /// No pod is left to evict.
  bool is_finished = true;
  /// Sorted.
  std::vector<std::string> nodes;
  /// The pods that controllers make again, and of those, the ones that found a node.
  std::size_t displaced = 0, placed_again = 0;
  /// Pods that nothing makes again.
  PodList lost;
  PodList not_evicted;
  /// The pods whose emptyDir volumes went with them.
  PodList with_empty_dirs;
  std::vector<ExceededBudget> exceeded_budgets;
};

/// How one Deployment, StatefulSet or DaemonSet replaced its pods.
struct Rollout {
  struct Step {
    std::size_t created = 0, placed = 0, removed = 0;
    /// After the step: old and new pods on nodes, and new ones without one.
    std::size_t old_pods = 0, new_pods = 0, waiting = 0;
  };

  const kube::Workload* workload;
  std::int64_t max_surge = 0, max_unavailable = 0;
  std::vector<Step> steps;
  bool is_finished = false;

  /// No new pod had to wait for an old one to go.
  bool surge_fits() const;
};

/// Why a rollout or a drain can never finish.
struct Obstacle {
  /// The pod that it hangs on.
  const kube::Pod* pod = nullptr;
  std::string subject;  // "The rollout of Deployment shop/web"
  std::string waits_for;
  std::string remedy;

  /// "The rollout of Deployment shop/web cannot finish: ..."
  std::string text() const;
};

/// A manifest, or an object that a controller wants, that a quota or a LimitRange refuses. Pods are not among these.
struct RefusalResult {
  std::string object, message;
};

/// The pods of one workload, at rest.
struct WorkloadResult {
  std::string title;
  std::optional<bool> is_rolled_out;
  bool has_failed = false;
  /// `pending` ones have no node, and `starting` ones have a node and are not ready.
  std::int64_t ready = 0, pending = 0, starting = 0;
  /// Those of the newest template, and those that were made in this run.
  std::int64_t updated = 0, created = 0;
  /// Why admission or a kubelet refuses its next pod, or empty.
  std::string refusal;
};

struct Summary {
  std::size_t pending = 0, placed = 0, victims = 0;
  /// Of the placed pods, those that cannot start, and those that were evicted for good.
  std::size_t not_running = 0;

  std::size_t unplaced() const { return pending - placed; }
  bool all_run() const { return unplaced() == 0 && not_running == 0; }
};

/// One run, from its start until it is at rest.
struct RunResult {
  const kube::Inventory* inventory = nullptr;
  ClusterResult cluster;
  Summary summary;
  /// In the input's order, which is that of their ids.
  std::vector<PodResult> pods;
  /// The largest first. Empty unless the report needs them.
  std::vector<UnplacedGroup> unplaced_groups;
  std::vector<EvictionResult> evictions;
  std::vector<EventResult> events;
  /// Pods that were evicted, preempted or lost with their node, and that nothing makes again.
  PodList lost;
  std::vector<RefusalResult> refused_objects;
  std::optional<LossResult> drain;
  std::vector<Rollout> rollouts;
  std::vector<Obstacle> obstacles;
  /// Only with --autoscale, and only where `cluster` is set.
  std::optional<PoolsResult> pools;
  /// It has quotas only where `cluster` is set.
  KoordinatorResult koordinator;

  /// Null if it is not among `pods`.
  const PodResult* find(PodId pod) const;
  bool is_good() const {
    return summary.all_run() && lost.empty() && refused_objects.empty() && obstacles.empty() &&
           koordinator.unplaced_reservations() == 0;
  }
};

}  // namespace koord::sim
