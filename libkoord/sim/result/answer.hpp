#pragma once

#include <forward_list>
#include <map>
#include <variant>

#include "sim/result/comparison.hpp"
#include "sim/result/run_result.hpp"

namespace koord::sim {

/// Whether one expectation holds.
struct Verdict {
  std::string title;
  /// What was found, in the first run in which it failed, or else in the first of all.
  std::string finding;
  std::vector<std::uint64_t> failed_seeds;
  std::size_t runs = 1;

  bool holds() const { return failed_seeds.empty(); }
  /// The finding, with the seed that shows it.
  std::string text() const;
};

/// One step of --steps, at rest.
struct StepResult {
  std::string name;
  RunResult run;
  std::vector<WorkloadResult> workloads;
};

/// Where the pending pods go.
struct Placement {
  /// With steps, it is the last one's.
  RunResult run;
  std::vector<StepResult> steps;
  /// If there are any, they decide whether `run` is good.
  std::vector<Verdict> verdicts;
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
};

/// The fewest new nodes with which all pods fit that any number of them can help.
struct NewNodes {
  RunResult run;
  std::vector<std::string> names;
  /// Pods that are left without a node or evicted, as things are.
  std::size_t short_before = 0;
  std::size_t daemon_pods = 0;
  bool is_enough = false;
};

/// What the loss of the nodes with one value of a label would do.
struct Damage {
  struct StrandedPod {
    const kube::Pod* pod;
    /// kube-scheduler's own, and the same for people.
    std::string message, readable_message;
  };

  std::string value;
  LossResult loss;
  /// The displaced pods that find no node.
  std::vector<StrandedPod> stranded;
  /// The pods that are evicted to make room for the others.
  PodList victims;
  /// One for each pod that a drain cannot evict.
  std::vector<Obstacle> obstacles;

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

  std::size_t harmful() const;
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

/// The result of any question, with its verdict.
class Answer {
 public:
  std::variant<Placement, Copies, NewNodes, Drill, Comparison, Upgrade> result;
  /// The verdict, warnings aside.
  bool is_good_result = true;
  std::vector<kube::Note> notes;
  /// A warning makes the verdict bad.
  bool is_strict = false;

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
