#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/duration.hpp"
#include "kube/api/inventory.hpp"

/// What came of a replay. Times count from its start. Pointers are into its input.
namespace koord::sim {

/// A pod that arrived, together with the pods that replaced it after an eviction.
struct ReplayedPod {
  const kube::Pod* pod = nullptr;
  /// Its controller in the input, if the replay runs it without that. Otherwise null.
  const std::string* former_workload = nullptr;
  /// Of its last start, or null.
  const kube::Node* node = nullptr;
  Duration arrival{};
  /// Its last start, and the end of that run.
  std::optional<Duration> start, end;
  /// All the time before that start in which it did not run.
  Duration wait{};
  std::uint32_t evictions = 0;
  /// The last pod that preempted it, or null.
  const kube::Pod* evicted_by = nullptr;
  /// Why it has neither run to its end nor is still running. Otherwise both are empty. The reason is a literal.
  std::string_view reason;
  std::string message;
  /// It was deleted as the input or its controller wanted, which is no fault.
  bool is_deleted = false;

  bool has_failed() const { return !reason.empty() && !is_deleted; }
};

/// The waits of some pods. The times are of those that started.
struct Waits {
  /// A namespace, a size, or empty for all pods.
  std::string group;
  std::size_t pods = 0, started = 0;
  Duration mean{}, median{}, p95{}, worst{};
};

/// How much of one resource was requested, in percent of what the nodes had.
struct UseOverTime {
  std::string resource;
  double mean = 0, peak = 0;
};

/// The state from one time until the next sample's.
struct ReplaySample {
  Duration time{};
  /// In a sample that stands for many changes, these are the highest, and the percentages are means.
  std::size_t waiting = 0, running = 0, nodes = 0;
  /// One for each of ReplayResult::use.
  std::vector<double> percent_used;
};

struct PoolOverTime {
  std::string name;
  std::size_t added = 0, removed = 0, most_nodes = 0;
  double node_hours = 0;
  std::optional<double> cost;
};

struct ReplayResult {
  const kube::Inventory* inventory = nullptr;
  /// In seconds since 1970, if the input's times are dates.
  std::optional<std::int64_t> start_date;
  /// In the order of their arrival.
  std::vector<ReplayedPod> pods;
  Waits waits;
  std::vector<Waits> waits_by_namespace, waits_by_size;
  /// From the first arrival to the last end of a pod.
  Duration makespan{};
  /// Until the last change of a pod or a node. Use, node-hours and cost are over this time.
  Duration duration{};
  std::size_t finished = 0, evictions = 0;
  /// The pods that were still wanted at the end, and did not run.
  std::size_t left_waiting = 0;
  /// Pods that were evicted or stopped, and that nothing makes again. Some may have run since before the start.
  std::vector<const kube::Pod*> lost;
  /// Whatever else went wrong, for people: a refused object, or a rollout that is stuck.
  std::vector<std::string> faults;

  std::vector<UseOverTime> use;
  std::vector<ReplaySample> samples;
  std::vector<PoolOverTime> pools;
  double node_hours = 0;
  /// Of the nodes in pools that have a price, if any has.
  std::optional<double> cost;
  kube::Notes notes;

  std::size_t never_started() const { return left_waiting; }
  bool is_good() const { return left_waiting == 0 && lost.empty() && faults.empty(); }
  std::string workload_of(const ReplayedPod& pod) const;
};

/// Replays of one trace. Each of the later ones is compared with the first.
struct ReplayComparison {
  /// A pod that starts in only one of two replays, or that waits longer in one. Either side is null if it lacks the
  /// pod.
  struct Change {
    const ReplayedPod *before, *after;
  };
  struct Side {
    std::string name;
    const ReplayResult* result;
    /// The largest first.
    std::vector<Change> changes;
    bool is_good = true;
  };

  std::vector<Side> sides;
};

/// The median and the 95th percentile are by the nearest rank.
Waits waits_of(std::string group, std::span<const ReplayedPod* const> pods);
std::vector<ReplayComparison::Change> changes_between(const ReplayResult& before, const ReplayResult& after);

}  // namespace koord::sim
