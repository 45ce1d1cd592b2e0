#pragma once

#include <set>

#include "base/duration.hpp"
#include "hook/gates/hooks.hpp"
#include "hook/plan/target_node.hpp"

namespace koord::hook {

struct DaemonSettings {
  Settings hooks;
  HostPaths paths;
  bool is_dry_run = false;
  /// Whether a hook's problem fails the runtime's call.
  bool fails_calls = false;
  std::set<Trigger> disabled_triggers;
  /// The longest time between passes.
  Duration reconcile_interval = std::chrono::seconds(10);
  /// How often the kubelet and the API server are asked.
  Duration sync_interval = std::chrono::seconds(10);
  /// A runtime is about to tell of its pods, so the first pass waits for that, or for the link to fail.
  bool awaits_runtime = false;

  /// Whether any hook runs at that call of the runtime's.
  bool answers(Trigger trigger) const;
};

/// Each word is a list of Koordinator's names for the runtime's calls. Throws a bad-input Error for any other name.
std::set<Trigger> parse_stages(const std::vector<std::string>& words);

}  // namespace koord::hook
