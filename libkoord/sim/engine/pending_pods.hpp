#pragma once

#include <span>
#include <vector>

#include "sim/engine/api/api_server.hpp"

namespace koord::sim {

/// The pods that the scheduler has failed to place, and when each is worth another try.
class PendingPods {
 public:
  /// Something has happened that may let them fit.
  void cluster_changed() { ++changes_; }
  /// Whether some have not been tried since the last change.
  bool has_stale_pods() const { return !pods_.empty() && oldest_try_ != changes_; }
  bool empty() const { return pods_.empty(); }
  std::size_t size() const { return pods_.size(); }
  /// Some of them may no longer be pending.
  std::vector<PodId> pods() const;

  /// Removes and returns those to try now. A pod that keeps failing sits out more and more rounds, so that it does not
  /// slow down a long rollout or upgrade; `all` is for the last try before the run is at rest.
  std::vector<PodId> take(const ApiServer& api, bool all);
  /// Keeps those of `tried` that are still pending.
  void add_failed(std::span<const PodId> tried, const ApiServer& api);
  /// The pod has been deleted or bound, so its successor starts with no failure.
  void forget(PodId pod) {
    if (!failures_.empty()) failures_.erase(pod);
  }

 private:
  struct Entry {
    PodId pod;
    std::uint64_t tried_at, due_in_round;
  };

  std::vector<Entry> pods_;
  std::unordered_map<PodId, std::uint32_t> failures_;
  std::uint64_t changes_ = 0, oldest_try_ = 0, round_ = 0, next_due_round_ = 0;
};

}  // namespace koord::sim
