#include "hook/daemon/settings.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace koord::hook {

bool DaemonSettings::answers(Trigger trigger) const {
  const auto runs = [&](const Hook& hook) { return hook.runs_at(trigger) && hooks.feature_gates.is_on(hook.name); };
  return !disabled_triggers.contains(trigger) && std::ranges::any_of(hook::hooks(), runs);
}

std::set<Trigger> parse_stages(const std::vector<std::string>& words) {
  // No hook runs at the last five, but koordlet accepts them.
  constexpr std::string_view stage_names[] = {
      "PreRunPodSandbox",   "PreCreateContainer", "PreUpdateContainerResources", "PreStartContainer",
      "PostStartContainer", "PostStopContainer",  "PostStopPodSandbox",          "PreRemoveRunPodSandbox"};
  std::set<Trigger> triggers;
  for (const std::string& word : words) {
    for (const std::string_view name : split(word, ",")) {
      if (std::ranges::count(stage_names, name) == 0) {
        throw Error::bad_input("--runtime-hooks-disable-stages: unknown stage \"" + std::string(name) + "\"", {},
                               "there are " + join(stage_names, ", "));
      }
      for (const Trigger trigger : runtime_triggers) {
        if (stage_name(trigger) == name) triggers.insert(trigger);
      }
    }
  }
  return triggers;
}

}  // namespace koord::hook
