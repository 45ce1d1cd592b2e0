#pragma once

#include "hook/apply/handover_log.hpp"

namespace koord::hook {

/// The handovers on their way into the journal, oldest first.
class Handovers {
 public:
  /// Takes over those that an earlier daemon left. Throws as HandoverLog::read() does.
  explicit Handovers(const HostPaths& paths) : log_(paths), waiting_(log_.read()) {}

  /// Call it before the first add().
  void take_over_log();
  void add(Handover handover);

  /// The changes of those whose container has started. `pods` tell the cgroups that the runtime proxy does not.
  std::vector<Change> started(const std::vector<Pod>& pods, const TargetNode& target);
  /// Call it once those changes are in the journal. It also drops the handovers whose container failed to start.
  void forget_started();

 private:
  HandoverLog log_;
  std::vector<Handover> waiting_;
};

}  // namespace koord::hook
