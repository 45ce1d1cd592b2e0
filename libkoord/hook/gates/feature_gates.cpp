#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "hook/gates/hooks.hpp"

namespace koord::hook {
namespace {

/// Those of koordlet's other parts, from Koordinator's pkg/features/koordlet_features.go in any release from 1.0
/// on. They change nothing here.
constexpr std::string_view other_gates[] = {"Accelerators",
                                            "AuditEvents",
                                            "AuditEventsHTTPHandler",
                                            "BECPUEvict",
                                            "BECPUSuppress",
                                            "BECgroupReconcile",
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
                                            "PerformanceCollector",
                                            "PodResourcesProxy",
                                            "RDMADevices",
                                            "RdtResctrl",
                                            "ResctrlCollector",
                                            "SystemConfig"};

void check_gate_settings(const GateSettings& settings, const std::vector<std::string_view>& known) {
  std::vector<std::string_view> accepted = known;
  accepted.insert(accepted.end(), std::begin(other_gates), std::end(other_gates));
  for (const auto& [name, is_on] : settings.given) {
    if (std::ranges::count(accepted, name) == 0) {
      const std::string guess = did_you_mean(name, accepted);
      throw Error::bad_input(fmt::format("--feature-gates: unknown gate \"{}\"", name), {},
                             guess.empty() ? "there are " + join(known, ", ") : guess);
    }
    if (!is_on) throw Error::bad_input(fmt::format("--feature-gates: write {0}=true or {0}=false", name));
  }
}

}  // namespace

FeatureGates parse_feature_gates(const std::vector<std::string>& words) {
  std::map<std::string_view, bool> defaults = {{be_cpu_manager, false}, {hami_monitor, false}};
  for (const Hook& hook : hooks()) defaults[hook.name] = hook.on_by_default;
  for (const std::string_view name : missing_hooks) defaults[name] = false;
  std::vector<std::string_view> known = {"AllAlpha", "AllBeta"};
  for (const auto& [name, on] : defaults) known.push_back(name);

  GateSettings settings;
  for (const std::string& word : words) settings.add(word);
  check_gate_settings(settings, known);
  FeatureGates gates;
  for (const auto& [name, by_default] : defaults) {
    if (settings.is_on({name, by_default})) gates.enabled.push_back(name);
  }
  return gates;
}

}  // namespace koord::hook
