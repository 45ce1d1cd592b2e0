#pragma once

#include "sim/framework/plugin.hpp"

namespace koord::sim {

std::span<const PluginKind> built_in_plugins();

struct DefaultPlugin {
  std::string_view name;
  std::int64_t weight = 0;
};
/// kube-scheduler's default multiPoint list, in order.
std::span<const DefaultPlugin> default_plugins();

/// What kube-scheduler-simulator adds to each plugin's name.
constexpr std::string_view wrapped_suffix = "Wrapped";

/// Refuses a member of a plugin's `args` that is not among `keys`. `apiVersion` and `kind` are always allowed.
void allow_args(const doc::Field& args, std::initializer_list<std::string_view> keys);

}  // namespace koord::sim
