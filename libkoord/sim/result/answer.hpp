#pragma once

#include <forward_list>
#include <map>
#include <variant>

#include "sim/result/comparison.hpp"
#include "sim/result/new_nodes.hpp"
#include "sim/result/replay.hpp"
#include "sim/result/run_result.hpp"
#include "sim/result/shrink.hpp"
#include "sim/result/tuning.hpp"

namespace koord::sim {

/// Whether one expectation holds.
struct Verdict {
  std::string title;
  /// What was found, in the first run in which it failed, or else in the first of all.
  std::string finding;
  std::vector<std::uint64_t> failed_seeds;
  std::size_t runs = 1;
  /// In a drill, the values whose loss makes it fail, the worst first.
  std::vector<std::string> failed_losses;
  /// It stands for all that the expectations leave out, and is shown only if it fails.
  bool is_catch_all = false;
  /// From 0 to 1, how far one run is from holding, where the property tells. It shows a search the way.
  double shortfall = 0;

  bool holds() const { return failed_seeds.empty(); }
  /// The finding, with the seed or the loss that shows it.
  std::string text() const;
};

/// One step of --steps, at rest.
struct StepResult {
  std::string name;
  RunResult run;
  std::vector<WorkloadResult> workloads;
};

/// A running pod that was asked about.
struct RunningPodResult {
  NodeId runs_on;
  /// What the scheduler would do if it had to place the pod now. It has an explanation.
  PodResult again;
};

/// Where the pending pods go.
struct Placement {
  /// With steps, it is the last one's.
  RunResult run;
  std::vector<StepResult> steps;
  std::vector<RunningPodResult> running_pods;
};

/// How many copies of a pod fit, once the pending pods are placed, and without evicting any.
struct Copies {
  RunResult run;
  std::string title;  // "Deployment shop/web"
  std::size_t count = 0;
  /// By name.
  std::map<std::string_view, std::size_t> by_node;
  /// The first copy that does not fit, and its nearest nodes.
  PodResult next;
  std::vector<Remedy> nearest;
  /// Pods of the input that found no node.
  std::size_t left_pending = 0;
  /// The copies leave room for the loss of the nodes with any one value of each.
  std::vector<std::string> survived_labels;
};

/// How many of some pods were ready at the start of a run, at its worst moment, and at its end.
struct ReadyPods {
  std::string workload;  // "Deployment shop/web"
  std::int64_t before = 0, lowest = 0, after = 0;
};

/// A workload that falls to zero ready pods, or below a disruption budget.
struct Outage {
  /// With a budget, the numbers are of all the pods that it selects.
  ReadyPods ready;
  const kube::DisruptionBudget* budget = nullptr;
  std::int64_t wanted = 1;

  bool is_lasting() const { return ready.after < std::min(wanted, ready.before); }
  /// "stays below the 2 that PodDisruptionBudget shop/db wants"
  std::string text() const;
};

/// What the loss of the nodes with one value of a label would do.
struct Damage {
  struct StrandedPod {
    const kube::Pod* pod;
    /// kube-scheduler's own, and the same for people.
    std::string message, readable_message;
    /// Its disk can be attached to none of the nodes that are left, or it waits for another pod. No room would help.
    bool is_held_back = false;
  };

  std::string value;
  LossResult loss;
  /// The displaced pods that find no node.
  std::vector<StrandedPod> stranded;
  /// The pods that are evicted to make room for the others.
  PodList victims;
  /// One for each pod that a drain cannot evict.
  std::vector<Obstacle> obstacles;
  /// The nodes that the autoscaler adds.
  std::vector<std::string> new_nodes;
  /// The lasting ones first.
  std::vector<Outage> outages;
  /// Whether it makes the drill's verdict bad.
  bool fails = false;
  /// Where room is tight, more seeds are tried. If some fail, all else here is of the first that does.
  std::size_t seeds = 1, failed_seeds = 0;

  bool has_lasting_outage() const { return !outages.empty() && outages.front().is_lasting(); }
  /// The part of harm() that more room could undo.
  std::size_t lack_of_room() const;
  std::size_t harm() const { return stranded.size() + loss.lost.size() + victims.size() + obstacles.size(); }
  /// "no node for shop/a, shop/b; lost: shop/c"
  std::string text() const;
};

/// The loss of each value of a label in turn.
struct Drill {
  /// The run that each loss goes on from.
  RunResult before;
  /// The pods of manifests that have no node even then. Those that were pending in a dump are not among them.
  PodList unplaced_release;
  std::string label;
  /// The worst first.
  std::vector<Damage> damages;
  std::size_t unlabelled_nodes = 0;

  /// The numbers of losses that do harm, and that make the verdict bad.
  std::size_t harmful() const;
  std::size_t failing() const;
  /// No loss does harm that more room could undo. Bare pods and pods on zonal disks may still be lost.
  bool has_room() const;
};

/// The replacement of some nodes, a few at a time.
struct Upgrade {
  struct Batch {
    std::vector<std::string> old_nodes, new_nodes;
    /// The pods that were on the old nodes, and how many more pods than at the start had no node after their drain.
    std::size_t evicted = 0, waiting = 0;
  };

  std::size_t nodes = 0, surge = 0, replaced = 0;
  /// If it is not finished, the last one is stuck.
  std::vector<Batch> batches;
  RunResult run;

  bool is_finished() const { return replaced == nodes; }
};

/// The Kubernetes that an answer is for.
struct ModelledRelease {
  kube::Version version;
  /// For people, to follow "as": "the nodes' kubelets run it".
  std::string reason;
};

/// The result of any question, with its verdict.
class Answer {
 public:
  std::variant<Placement, Copies, NewNodes, Drill, Comparisons, Upgrade, Shrink, ReplayResult, ReplayComparison, Tuning>
      result;
  /// The verdict, warnings aside.
  bool is_good_result = true;
  ModelledRelease kubernetes;
  std::vector<kube::Note> notes;
  /// A warning makes the verdict bad.
  bool is_strict = false;
  /// Of the expectations, or without any, of whether the pods also fit with other seeds.
  std::vector<Verdict> verdicts;
  bool has_expectations = false;
  /// More seeds were tried because room was tight, and not because the options asked for them.
  bool was_tight = false;
  /// The one that decided the order of pods in `result`.
  std::uint64_t seed = 0;
  /// As it could be typed again.
  std::string command;
  /// In seconds since 1970, if the input has a dump that tells.
  std::optional<std::int64_t> dump_time;

  bool verdicts_hold() const { return std::ranges::all_of(verdicts, &Verdict::holds); }
  std::size_t seeds_tried() const;
  /// Those with which every verdict holds.
  std::size_t good_seeds() const;

  /// The number of warnings that make the verdict bad.
  std::size_t fatal_warnings() const;
  bool is_good() const { return is_good_result && fatal_warnings() == 0; }

  /// Makes an object that `result` may point into. It lives as long as the answer, and dies before those made earlier.
  template <typename T, typename... Args>
  T& keep(Args&&... args) {
    const auto object = std::make_shared<T>(std::forward<Args>(args)...);
    kept_.push_front(object);
    return *object;
  }
  template <typename T>
  T& adopt(std::unique_ptr<T> object) {
    return *keep<std::unique_ptr<T>>(std::move(object));
  }

 private:
  std::forward_list<std::shared_ptr<void>> kept_;
};

}  // namespace koord::sim
