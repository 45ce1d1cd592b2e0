#pragma once

#include <map>
#include <set>

#include "sim/replay/task_table.hpp"

namespace koord::sim {

/// When a pod, a workload or a node comes and goes, from the start of the replay.
struct Times {
  /// Without it, the object is there from the start.
  std::optional<Duration> arrival;
  /// For each run of a pod, or of a Job's pods.
  std::optional<Duration> runs_for;
  /// When a pod that is running in the input started, which may be negative. Or when a Job did.
  Duration started{};
  /// It goes at this time, whether it has run or not.
  std::optional<Duration> deleted;
  /// A pod without a controller that comes back after an eviction, as a Job's would.
  bool restarts = false;
  /// The title of the controller that the pod has in the input, and does without here.
  std::string former_workload;
};

/// The times of all objects of an input.
struct InputTimes {
  /// Takes them out of the inventory, which is not settled yet. It also sets the inventory back to the start of the
  /// replay, so that pods which come later are on no node, and that start is its present. `tasks` are in the inventory
  /// already. A running pod can be placed again only by one of the `schedulers`.
  InputTimes(kube::Inventory& inventory, std::span<const Task> tasks, const std::set<std::string>& schedulers);

  /// Neither is null. A pod that a controller plans has the times of no pod.
  const Times& of(const kube::Pod& pod) const;
  const Times& of(const kube::Workload& workload) const;

  /// In seconds since 1970, if any time of the input is a date.
  std::optional<std::int64_t> start_date;
  /// By Source::order, by title, and by name.
  std::vector<Times> pods;
  std::map<std::string, Times> workloads, nodes;
};

}  // namespace koord::sim
