#pragma once

#include "sim/replay/replay_input.hpp"
#include "sim/result/replay.hpp"

namespace koord::sim {

/// Writes down when each pod of a replay arrives, starts and ends. It leaves out the pods that belong to their nodes.
class PodLog {
 public:
  /// Both must outlive it.
  PodLog(const ReplayInput& input, const Engine& engine);

  /// The pod has been wanted since `time`. For one that has an entry already, that goes on.
  void arrive(PodId pod, Duration time);
  bool has(PodId pod) const { return positions_[pod] != no_position; }
  /// `is_overdue` says that a pod which ends has passed its own deadline or its Job's.
  void pod_changed(const PodEvent& event, Duration now, bool is_overdue);

  /// The pods that have arrived, and do not run yet or again.
  std::size_t waiting() const { return waiting_; }
  std::vector<PodId> waiting_pods() const;

  /// Sets all that the result says of pods.
  void finish(ReplayResult& result);

 private:
  static constexpr std::uint32_t no_position = UINT32_MAX;

  struct Entry {
    PodId id;
    ReplayedPod pod;
    /// Set while it waits.
    std::optional<Duration> waits_since;
  };

  void stop_waiting(Entry& entry);
  void note_end(Entry& entry, const PodEvent& event, Duration now, bool is_overdue);
  void add_faults(ReplayResult& result);
  void add_waits(ReplayResult& result) const;

  const ReplayInput& input_;
  const Engine& engine_;
  const Catalog& catalog_;
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> positions_;  // by PodId
  std::size_t waiting_ = 0, evictions_ = 0;
  std::optional<Duration> last_end_;
};

/// Whether the pod was ended for the sake of another pod, or with its node.
bool is_eviction(Deleter deleter);

}  // namespace koord::sim
