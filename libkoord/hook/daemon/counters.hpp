#pragma once

#include <atomic>
#include <cstdint>
#include <string>

namespace koord::hook {

/// What the daemon has done. koordctl-hook-serve(1) describes each.
struct Counters {
  using Count = std::atomic<std::uint64_t>;

  Count calls{}, call_problems{}, changes{}, drifts{}, refusals{}, passes{}, failed_passes{}, input_errors{};
  Count nri_connections{}, nri_connected{}, containers_without_variables{};
  Count stale_inputs{}, state_in_memory{}, unenforced_features{}, hooks_shared_with_koordlet{};
  // Of the last pass.
  Count pods{}, paused_pods{}, problems{}, pending_changes{}, files_read{}, pass_nanoseconds{};

  /// In Prometheus's text format.
  std::string text() const;
};

}  // namespace koord::hook
