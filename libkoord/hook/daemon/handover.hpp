#pragma once

#include <chrono>

#include "hook/daemon/known_pods.hpp"

namespace koord::hook {

/// Values that a runtime was asked to give a container. They go into the journal once its cgroup exists, which keeps
/// the disk out of the runtime's call.
struct Handover {
  std::string container;
  Resources before;
  Wishes given;
  std::chrono::steady_clock::time_point time = std::chrono::steady_clock::now();

  /// Nothing while the container has no cgroup.
  std::optional<std::vector<Change>> changes(const Pod& pod, const Machine& machine) const;
};

}  // namespace koord::hook
