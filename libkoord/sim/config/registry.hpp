#pragma once

#include "kube/release/release.hpp"
#include "sim/framework/plugin.hpp"

namespace koord::sim {

/// kube-scheduler's in-tree plugins of any release, and Koordinator's.
std::span<const PluginKind> built_in_plugins();
/// Those that this release has, with the extension points that they have in it.
std::vector<PluginKind> built_in_plugins(const kube::Release& release);

struct DefaultPlugin {
  std::string_view name;
  std::int64_t weight = 0;
};
/// kube-scheduler's default multiPoint list, in order. A release leaves out the plugins that it does not have.
std::span<const DefaultPlugin> default_plugins();

/// What kube-scheduler-simulator adds to each plugin's name.
constexpr std::string_view wrapped_suffix = "Wrapped";

/// "NodeAffinity" for "NodeAffinityWrapped". Any other name stays as it is.
std::string_view without_wrapped_suffix(std::string_view name);

}  // namespace koord::sim
