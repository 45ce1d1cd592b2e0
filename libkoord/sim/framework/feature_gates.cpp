#include "sim/framework/feature_gates.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace koord::sim {
namespace {

struct Gate {
  std::string_view name;
  bool by_default;
  /// The other value is modelled too, or changes only the real scheduler's timing.
  bool may_change = false;
};

constexpr Gate gates[] = {
    {"CSIMigrationPortworx", true},
    {"DRAAdminAccess", true},
    {"DRAConsumableCapacity", false},
    {"DRADeviceBindingConditions", false},
    {"DRADeviceTaints", false},
    {"DRAExtendedResource", false},
    {"DRAPartitionableDevices", false},
    {"DRAPrioritizedList", true},
    {"DRAResourceClaimDeviceStatus", true, true},
    {"DRASchedulerFilterTimeout", true},
    {"DynamicResourceAllocation", true, true},
    {"InPlacePodVerticalScaling", true},
    {"MatchLabelKeysInPodAffinity", true},
    {"MatchLabelKeysInPodTopologySpread", true},
    {"MatchLabelKeysInPodTopologySpreadSelectorMerge", true},
    {"MutableCSINodeAllocatableCount", false, true},
    {"NodeInclusionPolicyInPodTopologySpread", true},
    {"NominatedNodeNameForExpectation", false},
    {"PodLevelResources", true},
    {"SchedulerAsyncAPICalls", false, true},
    {"SchedulerAsyncPreemption", true, true},
    {"SchedulerPopFromBackoffQ", true, true},
    {"SchedulerQueueingHints", true, true},
    {"SidecarContainers", true},
    {"StorageCapacityScoring", false},
    {"VolumeAttributesClass", true},
};

const Gate& find_gate(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Gate& gate : gates) {
    if (gate.name == name) return gate;
    names.push_back(gate.name);
  }
  throw Error::not_modelled(fmt::format("feature gate {} is not modelled", name), {.field = "--feature-gates"},
                            did_you_mean(name, names));
}

}  // namespace

FeatureGates::FeatureGates() {
  for (const Gate& gate : gates) values_.emplace(gate.name, gate.by_default);
}

void FeatureGates::set(std::string_view assignments) {
  for (const std::string_view assignment : split(assignments, ",")) {
    if (trim(assignment).empty()) continue;
    const std::vector<std::string_view> sides = split(assignment, "=");
    if (sides.size() != 2 || (trim(sides[1]) != "true" && trim(sides[1]) != "false")) {
      throw Error::bad_input(fmt::format("\"{}\" is not NAME=true or NAME=false", assignment),
                             {.field = "--feature-gates"});
    }
    const Gate& gate = find_gate(trim(sides[0]));
    const bool value = trim(sides[1]) == "true";
    if (value != gate.by_default && !gate.may_change) {
      throw Error::not_modelled(fmt::format("{}={} is not modelled", gate.name, value), {.field = "--feature-gates"});
    }
    values_.find(gate.name)->second = value;
  }
}

bool FeatureGates::is_enabled(std::string_view name) const {
  const auto found = values_.find(name);
  return found != values_.end() && found->second;
}

}  // namespace koord::sim
