#pragma once

#include "hook/apply/state_file.hpp"
#include "hook/gates/settings.hpp"
#include "hook/model/outline.hpp"

namespace koord::hook {

/// What the daemon was last given. It starts from this while its servers are down, and the commands that look at the
/// node take it for want of other input. koordctl-hook-state(5) describes the file.
struct LastInputs {
  std::string node_name;
  /// Those of -f, as absolute paths.
  std::vector<std::string> files;
  /// The names of those that are on.
  std::vector<std::string> feature_gates;
  bool keeps_quota_with_cpuset = false;
  Outlines outlines;

  Settings settings() const;

  bool operator==(const LastInputs&) const = default;
};

/// Only the daemon writes it.
StateFile last_inputs_file(const HostPaths& paths);
std::string last_inputs_text(const LastInputs& inputs);
/// Nothing if there is no such file. One that cannot be read is only warned of, as all in it can be had again.
std::optional<LastInputs> read_last_inputs(const HostPaths& paths);

}  // namespace koord::hook
