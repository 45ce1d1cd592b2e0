#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace koord::hook {

// Feature gates that are no hooks, and change what a hook does.
constexpr std::string_view be_cpu_manager = "BECPUManager";
constexpr std::string_view hami_monitor = "HamiCoreVGPUMonitor";

/// koordlet's hooks that koordctl lacks. Their gates only have that said.
constexpr std::string_view missing_hooks[] = {"Resctrl", "TCNetworkQoS"};

/// koordlet's --feature-gates: see parse_feature_gates().
struct FeatureGates {
  /// String literals, in order.
  std::vector<std::string_view> enabled;

  bool is_on(std::string_view name) const { return std::ranges::find(enabled, name) != enabled.end(); }
};

/// What the command line says to the hooks.
struct Settings {
  FeatureGates feature_gates;
  bool keeps_quota_with_cpuset = false;
  std::string hami_library = "/usr/local/vgpu/libvgpu.so";
};

}  // namespace koord::hook
