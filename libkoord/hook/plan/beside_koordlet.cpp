#include "hook/plan/beside_koordlet.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "hook/plan/pod_cgroups.hpp"

namespace koord::hook {
namespace {

bool runs_koordlet_container(const TargetNode& target, const Pod& pod) {
  const Container* container = pod.container_named(koordlet_name);
  if (container == nullptr || pod.has_ended) return false;
  const std::optional<std::string> name = cgroup_name_of(*container, target.layout);
  return name && target.has_cgroup(host::child_path(cgroup_of(pod, target.layout), *name));
}

}  // namespace

std::optional<GateSettings> running_koordlet(const TargetNode& target, const Inputs& inputs, const PodList& pods) {
  if (inputs.koordlet_process) return inputs.koordlet_process;
  for (const Pod* pod : pods) {
    if (pod->koordlet_gates && runs_koordlet_container(target, *pod)) return pod->koordlet_gates;
  }
  return std::nullopt;
}

void report_what_koordlet_leaves(const TargetNode& target, const NodeState& node, Diagnostics& diagnostics) {
  for (const std::string_view name : missing_hooks) {
    if (!node.settings.feature_gates.is_on(name)) continue;
    diagnostics.insert({Diagnostic::Kind::warning, "", "",
                        fmt::format("koordctl lacks koordlet's hook {}, so only a koordlet can do its work", name)});
  }
  if (target.is_assumed) return;
  std::vector<std::string> fields;
  for (const FieldForKoordlet& field : node.slo.fields_for_koordlet) {
    if (!node.koordlet_has(field.gate)) fields.push_back(field.name);
  }
  if (!fields.empty()) {
    const std::string_view why = node.koordlet ? "its feature gates turn that off" : "it does not run here";
    diagnostics.insert({Diagnostic::Kind::unsupported, "", "",
                        fmt::format("only koordlet enforces the NodeSLO's {}, and {}", join(fields, ", "), why)});
  }
}

}  // namespace koord::hook
