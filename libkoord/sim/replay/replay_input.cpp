#include "sim/replay/replay_input.hpp"

#include <algorithm>

namespace koord::sim {
namespace {

std::set<std::string> scheduler_names(const Config& config) {
  std::set<std::string> names;
  for (const Profile& profile : config.profiles) names.insert(profile.scheduler_name);
  return names;
}

kube::SettleOptions with_changing_nodes(kube::SettleOptions options, const InputTimes& times) {
  const bool nodes_change = options.scope.adds_nodes || !times.nodes.empty();
  options.any_pod_may_go = options.any_pod_may_go || nodes_change;
  options.scope.moves_running_pods = options.scope.moves_running_pods || nodes_change;
  options.scope.evicts = options.scope.evicts || options.scope.adds_nodes;
  return options;
}

}  // namespace

ReplayInput::ReplayInput(kube::Inventory inventory, std::span<const Task> tasks, Scenario at_start,
                         const Config& config, Path path, kube::SettleOptions options)
    : times(inventory, tasks, scheduler_names(config)),
      settled(std::move(inventory), path, with_changing_nodes(options, times)),
      scenario(std::move(at_start)) {
  static const Times of_other_controllers;
  for (const Ownership::Owner& owner : settled.catalog.derived<Ownership>().owners())
    owner_times_.push_back(owner.workload != nullptr ? &times.of(*owner.workload) : &of_other_controllers);
}

std::optional<Duration> ReplayInput::run_time_of(PodId pod) const {
  if (const std::optional<Duration> own = times_of_pod(pod).runs_for) return own;
  const OwnerId owner = settled.catalog.derived<Ownership>().owner_of(pod);
  return owner != no_owner ? times_of_owner(owner).runs_for : std::nullopt;
}

}  // namespace koord::sim
