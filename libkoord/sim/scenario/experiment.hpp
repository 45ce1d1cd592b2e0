#pragma once

#include "sim/scenario/loss.hpp"
#include "sim/scenario/rollout.hpp"

namespace koord::sim {

/// What happens to a cluster besides the arrival of its pending pods.
struct Scenario {
  /// The nodes that match any of these are lost first.
  std::vector<kube::LabelSelector> drained;
  /// Running pods are taken off their nodes and placed again.
  bool afresh = false;
  bool rolls_out = false;
};

/// A scheduler's run through a Scenario. The config must outlive it.
class Experiment {
 public:
  /// Loses the nodes and takes pods off. Nothing is scheduled until finish().
  Experiment(const Cluster& start, const Config& config, RunOptions options, const Scenario& scenario);

  void finish();
  /// Every pod has a node, and every rollout came to its end.
  bool is_good() const;

  RunOptions options;
  Scheduler run;
  /// The pods to place, in the input's order.
  std::vector<PodId> queue;
  std::optional<Loss> loss;
  std::vector<Rollout> rollouts;

 private:
  void drain(const std::vector<kube::LabelSelector>& selectors);
  void take_pods_off();

  bool rolls_out_;
};

}  // namespace koord::sim
