#include "hook/gates/unenforced.hpp"

#include <fmt/core.h>

namespace koord::hook {
namespace {

/// `absence` says why koordctl does not do it.
Unenforced left_to_koordlet(const NodeState& node, std::string feature, std::string_view absence, KoordletGate gate) {
  const bool is_done = node.koordlet_has(gate);
  std::string_view koordlet = "no koordlet runs here";
  if (node.koordlet) koordlet = is_done ? "koordlet does that" : "koordlet's feature gates leave that off too";
  return {std::move(feature), is_done, fmt::format("{}; {}", absence, koordlet),
          fmt::format("run koordlet with {}=true, or stop asking for it", gate.name)};
}

/// The hooks without which a part of the NodeSLO has no effect.
std::vector<KoordletGate> hooks_needed_by(const NodeSlo& slo) {
  std::vector<KoordletGate> needed;
  if (slo.enables_any_class()) {
    needed.push_back(slo.cpu_policy == CpuPolicy::core_sched ? KoordletGate{"CoreSched", false}
                                                             : KoordletGate{"GroupIdentity", true});
  }
  if (slo.uses_terway) needed.push_back({"TerwayQoS", false});
  return needed;
}

}  // namespace

std::vector<Unenforced> unenforced_features(const NodeState& node) {
  const FeatureGates& gates = node.settings.feature_gates;
  std::vector<Unenforced> features;
  for (const std::string_view name : missing_hooks) {
    if (!gates.is_on(name)) continue;
    const std::string absence = fmt::format("koordctl lacks koordlet's hook {}", name);
    features.push_back(left_to_koordlet(node, std::string(name), absence, {name, false}));
  }
  for (const FieldForKoordlet& field : node.slo.fields_for_koordlet) {
    const std::string absence = fmt::format("only koordlet enforces the NodeSLO's {}", field.name);
    features.push_back(left_to_koordlet(node, field.name, absence, field.gate));
  }
  for (const KoordletGate hook : hooks_needed_by(node.slo)) {
    if (gates.is_on(hook.name)) continue;
    const std::string absence = fmt::format("the NodeSLO needs the hook {}, whose gate is off", hook.name);
    features.push_back(left_to_koordlet(node, std::string(hook.name), absence, hook));
    features.back().fix = fmt::format("add {}=true to --feature-gates", hook.name);
  }
  return features;
}

std::vector<std::string_view> hooks_shared_with_koordlet(const NodeState& node) {
  std::vector<std::string_view> names;
  for (const Hook& hook : hooks()) {
    if (node.settings.feature_gates.is_on(hook.name) && node.koordlet_has({hook.name, hook.on_by_default})) {
      names.push_back(hook.name);
    }
  }
  return names;
}

}  // namespace koord::hook
