#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/duration.hpp"

namespace koord::nri {

/// NRI's numbers.
enum class Event {
  run_pod_sandbox = 1,
  stop_pod_sandbox = 2,
  remove_pod_sandbox = 3,
  create_container = 4,
  post_create_container = 5,
  start_container = 6,
  post_start_container = 7,
  update_container = 8,
  post_update_container = 9,
  stop_container = 10,
  remove_container = 11,
};

/// In any letter case.
std::optional<Event> event_named(std::string_view name);

/// What a runtime passes to a plugin in Configure.
struct PluginConfig {
  /// Flags of `hook serve`, for a plugin that the runtime has launched.
  std::vector<std::string> arguments;
  /// The events to take.
  int event_mask = 0;
  std::string runtime;  // "containerd 1.7.24"
  /// Older runtimes do not say.
  std::optional<Duration> request_timeout;

  /// From the plugin's own file, which has its arguments and events. Throws a bad-input Error.
  static PluginConfig decode(std::string_view text);
};

}  // namespace koord::nri
