#pragma once

#include "sim/framework/scheduler.hpp"

namespace koord::sim {

/// The figures that every form of report shares.
struct Tally {
  std::size_t pending = 0, placed = 0, victims = 0;
  /// Of the placed pods, those that a later one evicted.
  std::size_t evicted = 0;

  explicit Tally(const Scheduler& run);
  std::size_t unplaced() const { return pending - placed; }
  bool is_good() const { return unplaced() == 0 && evicted == 0; }
};

/// One resource, summed over nodes, in the scheduler's units.
struct Utilisation {
  ResourceId id;
  std::string_view name;
  std::int64_t allocatable, requested;

  double share() const {
    return allocatable > 0 ? static_cast<double>(requested) / static_cast<double>(allocatable) : 0;
  }
};
/// cpu, memory, every other resource that a node has or a pod holds, and last, pods.
std::vector<Utilisation> utilisation_of(const Cluster& cluster);

/// The reason of the pod's PodScheduled condition, where Kubernetes has one. Empty for a pod that was placed.
std::string_view reason_of(Outcome::Fate fate);
/// The pod's message, or who evicted it.
std::string why_not_running(const Outcome& outcome, const Catalog& catalog);

/// "Deployment shop/web" for a pod with a controller, and "Pod shop/web" for one without.
std::string workload_title(const kube::Pod& pod, const kube::Inventory& inventory);

/// Those of the input, then those of the run.
std::vector<std::string_view> assumptions_of(const Scheduler& run);
std::vector<std::string_view> warnings_of(const Scheduler& run);

}  // namespace koord::sim
