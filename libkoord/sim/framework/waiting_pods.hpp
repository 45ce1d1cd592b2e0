#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "base/duration.hpp"
#include "sim/cluster/ids.hpp"
#include "sim/framework/status.hpp"

/// The pods that wait at Permit, and their timers. Follows pkg/scheduler/framework/runtime/waiting_pods_map.go.
namespace koord::sim {

/// Of two timers, either of which may not be running.
inline std::optional<Duration> earlier_of(std::optional<Duration> left, std::optional<Duration> right) {
  return !left || (right && *right < *left) ? right : left;
}

/// A pod that holds its node until each Permit plugin has allowed it, or one has rejected it.
struct WaitingPod {
  struct Wait {
    std::string_view plugin;
    Duration timeout;
  };

  PodId pod;
  NodeId node;
  /// Of the attempt that goes on when the wait is over.
  std::uint64_t attempt_serial;
  Duration since;
  /// The plugins that have yet to allow it.
  std::vector<Wait> waits;
  std::optional<Status> rejection;
  std::string_view rejected_by;

  void allow(std::string_view plugin);
  /// Does nothing to a pod that is decided. `plugin` must live as long as the run.
  void reject(std::string_view plugin, std::string message);
  bool is_decided() const { return rejection || waits.empty(); }
};

class WaitingPods {
 public:
  /// In the order in which they began to wait.
  std::vector<const WaitingPod*> all() const;
  bool empty() const { return pods_.empty(); }
  void add(WaitingPod pod);
  /// Null if the pod is not waiting. It is valid until the next call of take_decided().
  WaitingPod* find(PodId pod);

  /// Removes the first pod that was allowed or rejected, if there is one.
  std::optional<WaitingPod> take_decided();
  /// When the first timer runs out.
  std::optional<Duration> next_timeout() const;
  /// Rejects the pod whose timer runs out first, and returns that time. Nothing if no timer runs.
  std::optional<Duration> time_out_next();

 private:
  /// Counts the pods that have begun to wait.
  using Turn = std::uint64_t;

  std::map<Turn, WaitingPod> pods_;
  std::map<PodId, Turn> turns_;
  /// Only a pod that was handed out since it was last looked at can have been decided.
  std::set<Turn> handed_out_;
  Turn next_turn_ = 0;
};

}  // namespace koord::sim
