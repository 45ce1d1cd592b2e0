// Follows the syntax of k8s.io/component-base/featuregate.

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "hook/gates/hooks.hpp"

namespace koord::hook {
namespace {

/// Those of koordlet's other parts, from Koordinator's pkg/features/koordlet_features.go. They change nothing here.
constexpr std::string_view other_gates[] = {"Accelerators",
                                            "AuditEvents",
                                            "AuditEventsHTTPHandler",
                                            "BECPUEvict",
                                            "BECPUSuppress",
                                            "BEMemoryEvict",
                                            "BlkIOReconcile",
                                            "CPICollector",
                                            "CPUAllocatableEvict",
                                            "CPUBurst",
                                            "CPUEvict",
                                            "CgroupReconcile",
                                            "ColdPageCollector",
                                            "HugePageReport",
                                            "Libpfm4",
                                            "MemoryAllocatableEvict",
                                            "MemoryEvict",
                                            "NodeMetricPromMetrics",
                                            "NodeTopologyReport",
                                            "PSICollector",
                                            "PerCPUMetric",
                                            "PodResourcesProxy",
                                            "RDMADevices",
                                            "RdtResctrl",
                                            "ResctrlCollector",
                                            "SystemConfig"};
/// koordlet's hooks that we lack.
constexpr std::string_view missing_hooks[] = {"OOMScoreAdj", "RDMADeviceInject", "Resctrl", "TCNetworkQoS"};

std::map<std::string_view, bool> parse_gate_settings(const std::vector<std::string>& words,
                                                     const std::vector<std::string_view>& known) {
  std::vector<std::string_view> accepted = known;
  accepted.insert(accepted.end(), std::begin(other_gates), std::end(other_gates));
  accepted.insert(accepted.end(), std::begin(missing_hooks), std::end(missing_hooks));
  std::map<std::string_view, bool> given;
  for (const std::string& word : words) {
    for (const std::string_view setting : split(word, ",")) {
      if (trim(setting).empty()) continue;
      const std::size_t equals = setting.find('=');
      const std::string_view name = trim(setting.substr(0, equals));
      if (std::ranges::count(accepted, name) == 0) {
        const std::string guess = did_you_mean(name, accepted);
        throw Error::bad_input(fmt::format("--feature-gates: unknown gate \"{}\"", name), {},
                               guess.empty() ? "there are " + join(known, ", ") : guess);
      }
      const auto on = equals == std::string_view::npos ? std::nullopt : parse_go_bool(trim(setting.substr(equals + 1)));
      if (!on) throw Error::bad_input(fmt::format("--feature-gates: write {0}=true or {0}=false", name));
      given[name] = *on;
    }
  }
  return given;
}

}  // namespace

FeatureGates parse_feature_gates(const std::vector<std::string>& words) {
  std::map<std::string_view, bool> defaults = {{be_cpu_manager, false}, {hami_monitor, false}};
  for (const Hook& hook : hooks()) defaults[hook.name] = hook.on_by_default;
  std::vector<std::string_view> known = {"AllAlpha", "AllBeta"};
  for (const auto& [name, on] : defaults) known.push_back(name);

  const std::map<std::string_view, bool> given = parse_gate_settings(words, known);
  for (const auto& [name, is_on] : given) {
    if (!is_on || std::ranges::count(missing_hooks, name) == 0) continue;
    throw Error::not_modelled(fmt::format("--feature-gates: koordctl lacks koordlet's hook {}", name), {},
                              "leave that hook to koordlet, and take it off this list");
  }
  FeatureGates gates;
  for (const auto& [name, by_default] : defaults) {
    auto setting = given.find(name);
    if (setting == given.end()) setting = given.find(by_default ? "AllBeta" : "AllAlpha");
    const bool is_on = setting == given.end() ? by_default : setting->second;
    if (is_on) gates.enabled.insert(name);
  }
  return gates;
}

}  // namespace koord::hook
