#pragma once

#include <chrono>
#include <map>

#include "hook/daemon/known_pods.hpp"
#include "hook/plan/planner.hpp"

namespace koord::hook {

/// Values that a runtime was asked to give containers. They go into the journal once a container's cgroup exists, which
/// keeps the disk out of the runtime's call.
class Handovers {
 public:
  /// Replaces an earlier one for the container. `before` is what it would have had without us.
  void add(const Pod& pod, const std::string& container, const Resources& before, const Desired& given);
  /// Removes those whose container has a cgroup by now, and returns them as changes that have been made.
  std::vector<Change> take_started(const std::vector<Pod>& pods, const TargetNode& target);
  /// Removes those whose sandbox has gone, or that have waited too long for a cgroup.
  void forget_failed(const KnownPods& pods);

 private:
  struct Entry {
    std::string container;
    Resources before;
    Desired given;
    std::chrono::steady_clock::time_point time = std::chrono::steady_clock::now();

    /// Nothing while the container has no cgroup.
    std::optional<std::vector<Change>> changes(const Pod& pod, const TargetNode& target) const;
  };

  std::map<std::pair<std::string, std::string>, Entry> entries_;  // by uid and container
};

}  // namespace koord::hook
