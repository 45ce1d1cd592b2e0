#pragma once

#include "kube/api/inventory.hpp"
#include "sim/result/cluster_result.hpp"
#include "sim/result/explanation.hpp"

/// Results are plain data: a report reads them, and runs no plugin. Their pointers and views are into the input and
/// the finished run, which the Answer keeps.
namespace koord::sim {

using PodList = std::vector<const kube::Pod*>;

/// "Deployment shop/web" for a pod with a controller, and "Pod shop/web" for one without.
std::string workload_title(const kube::Pod& pod, const kube::Inventory& inventory);
/// "shop/a, shop/b, shop/c and 4 more"
std::string some_pods(const PodList& pods);

/// What became of a pod that was pending.
struct PodResult {
  const kube::Pod* pod = nullptr;
  std::int32_t priority = 0;
  /// Where it was bound, even if it was evicted later.
  NodeId node = no_node;
  /// False if a quota refused it, or its StatefulSet never got to it.
  bool was_created = true;
  /// Those of its PodScheduled condition. Both are empty if it was bound.
  std::string_view reason, message;
  /// That message for people, in two parts: what the filters found, and what preemption did.
  std::string filter_message;
  std::string_view preemption_message;
  const kube::Pod* evicted_by = nullptr;
  PodList victims;
  /// What plugins added to it, or null.
  const kube::Labels* annotations = nullptr;
  /// Null unless one was asked for.
  std::shared_ptr<const Explanation> explanation;

  bool is_running() const { return node != no_node && evicted_by == nullptr; }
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
  std::string_view reason, message;
  Duration time;
};

/// A PodDisruptionBudget that lost more pods at once than it allows.
struct ExceededBudget {
  const kube::DisruptionBudget* budget;
  std::int64_t allowed, disrupted;
};

/// What went with some nodes.
struct LossResult {
  /// Sorted.
  std::vector<std::string> nodes;
  /// The pods that controllers make again, and of those, the ones that found a node.
  std::size_t displaced = 0, placed_again = 0;
  /// Pods that nothing makes again.
  PodList lost;
  std::vector<ExceededBudget> exceeded_budgets;
};

/// How one Deployment replaced its pods.
struct Rollout {
  struct Step {
    std::size_t created = 0, placed = 0, removed = 0;
    /// After the step: old and new pods on nodes, and new ones without one.
    std::size_t old_pods = 0, new_pods = 0, waiting = 0;
  };

  const kube::Workload* deployment;
  std::int64_t max_surge = 0, max_unavailable = 0;
  std::vector<Step> steps;
  bool is_finished = false;

  /// No new pod had to wait for an old one to go.
  bool surge_fits() const;
};

struct Summary {
  std::size_t pending = 0, placed = 0, victims = 0;
  /// Of the placed pods, those that a later one evicted.
  std::size_t evicted = 0;

  std::size_t unplaced() const { return pending - placed; }
  bool all_run() const { return unplaced() == 0 && evicted == 0; }
};

/// One run of the scheduler, from its start to its end.
struct RunResult {
  const kube::Inventory* inventory = nullptr;
  ClusterResult cluster;
  Summary summary;
  /// In the order in which they were first queued.
  std::vector<PodResult> pods;
  /// The largest first. Empty unless the report needs them.
  std::vector<UnplacedGroup> unplaced_groups;
  std::vector<EvictionResult> evictions;
  std::vector<EventResult> events;
  std::optional<LossResult> drain;
  std::vector<Rollout> rollouts;
};

}  // namespace koord::sim
