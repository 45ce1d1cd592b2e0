#pragma once

#include "sim/framework/scheduler.hpp"

namespace koord::sim {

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
  bool surge_fits() const {
    return std::ranges::all_of(steps, [](const Step& step) { return step.waiting == 0; });
  }
};

/// Has a Deployment of the input, "namespace/name", roll out as it is, as `kubectl rollout restart` does.
void restart_deployment(const std::string& key, kube::Inventory& written);

/// Schedules `pending`, with the pods of replaced Deployments a few at a time, as their controller makes them. The
/// input must have been settled with `keep_replaced_pods`.
std::vector<Rollout> roll_out(Scheduler& run, std::vector<PodId> pending);

}  // namespace koord::sim
