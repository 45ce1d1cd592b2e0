#include "sim/replay/replay_input.hpp"

#include <algorithm>

#include "base/hash.hpp"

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

InputTimes with_shuffled_arrivals(InputTimes times, const kube::Inventory& inventory, std::uint64_t seed) {
  std::vector<Times*> arrivals;
  for (const kube::Pod& pod : inventory.pods) {
    // A pod that names its node comes with that node.
    if (times.of(pod).arrival && pod.node_name.empty()) arrivals.push_back(&times.pods[pod.meta.source.order]);
  }
  for (auto& [title, workload] : times.workloads) {
    if (workload.arrival && workload.runs_for) arrivals.push_back(&workload);
  }
  std::vector<Duration> moments;
  for (const Times* each : arrivals) moments.push_back(*each->arrival);
  std::ranges::sort(moments);
  moments.erase(std::ranges::unique(moments).begin(), moments.end());
  std::vector<std::pair<std::uint64_t, Duration>> dealt;
  for (const Duration moment : moments)
    dealt.emplace_back(Hash().add(seed).add(moment.count()).add("arrivals").value(), moment);
  std::ranges::sort(dealt);
  for (Times* each : arrivals) {
    const Duration shift =
        dealt[std::ranges::lower_bound(moments, *each->arrival) - moments.begin()].second - *each->arrival;
    *each->arrival += shift;
    each->started += shift;
    if (each->deleted) *each->deleted += shift;
  }
  return times;
}

}  // namespace

ReplayInput::ReplayInput(kube::Inventory inventory, std::span<const Task> tasks, Scenario at_start,
                         const Config& config, Path path, kube::SettleOptions options)
    : times(inventory, tasks, scheduler_names(config)),
      shared_(std::make_shared<SettledInput>(std::move(inventory), path, with_changing_nodes(options, times))),
      scenario(std::move(at_start)) {
  find_owner_times();
}

ReplayInput::ReplayInput(const ReplayInput& like, std::uint64_t seed)
    : times(with_shuffled_arrivals(like.times, like.settled.catalog.inventory(), seed)),
      shared_(like.shared_),
      scenario(like.scenario) {
  find_owner_times();
}

void ReplayInput::find_owner_times() {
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
