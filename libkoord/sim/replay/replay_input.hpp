#pragma once

#include "sim/replay/input_times.hpp"
#include "sim/scenario/scenario.hpp"

namespace koord::sim {

/// An input that is ready for any number of replays, on any threads.
class ReplayInput {
 public:
  /// `tasks` are in the inventory already. `config` only tells which schedulers there are.
  ReplayInput(kube::Inventory inventory, std::span<const Task> tasks, Scenario at_start, const Config& config,
              Path path, kube::SettleOptions options);
  /// The same cluster and tasks, but the moments at which pods and Jobs arrive are dealt out anew, by the seed. Those
  /// that arrive together stay together, so a gang stays whole.
  ReplayInput(const ReplayInput& like, std::uint64_t seed);

  const Times& times_of_pod(PodId pod) const { return times.of(settled.catalog.pod(pod)); }
  const Times& times_of_owner(OwnerId owner) const { return *owner_times_[owner]; }
  /// For each of its runs: the pod's own time, or else its Job's.
  std::optional<Duration> run_time_of(PodId pod) const;

  const InputTimes times;

 private:
  /// It is made after the times, which change the inventory.
  const std::shared_ptr<const SettledInput> shared_;

 public:
  const SettledInput& settled = *shared_;
  const Scenario scenario;

 private:
  void find_owner_times();

  std::vector<const Times*> owner_times_;
};

}  // namespace koord::sim
