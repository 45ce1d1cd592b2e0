#include "kube/api/taints.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace koord::kube {
namespace {

Effect decode_effect(const doc::Field& field) {
  constexpr Effect effects[] = {Effect::no_schedule, Effect::prefer_no_schedule, Effect::no_execute};
  return effects[field.choice({"NoSchedule", "PreferNoSchedule", "NoExecute"})];
}

}  // namespace

std::string_view effect_name(Effect effect) {
  switch (effect) {
    case Effect::no_schedule: return "NoSchedule";
    case Effect::prefer_no_schedule: return "PreferNoSchedule";
    case Effect::no_execute: return "NoExecute";
    case Effect::any: break;
  }
  return "";
}

Taint Taint::decode(const doc::Field& field) {
  return {std::string(field["key"].string()), field["value"].text(), decode_effect(field["effect"])};
}

std::string Taint::text() const {
  return fmt::format("{}{}{}:{}", key, value.empty() ? "" : "=", value, effect_name(effect));
}

Toleration Toleration::decode(const doc::Field& field) {
  std::string_view comparison;
  for (const std::string_view word : {"Gt", "Lt"}) {
    if (field["operator"].string("") == word) comparison = word;
  }
  Toleration toleration{field["key"].text(), field["value"].text(),
                        !comparison.empty() || field["operator"].choice({"Equal", "Exists"}, 0) == 1,
                        field["effect"].string("").empty() ? Effect::any : decode_effect(field["effect"])};
  if (const doc::Field seconds = field["tolerationSeconds"]) toleration.seconds = seconds.integer();
  toleration.comparison = comparison;
  const bool is_exists = toleration.any_value && !toleration.compares();
  if (toleration.key.empty() && !is_exists) field["operator"].fail("must be Exists when there is no key");
  if (is_exists && !toleration.value.empty()) field["value"].fail("must be empty with operator Exists");
  return toleration;
}

bool tolerates(const Tolerations& tolerations, const Taint& taint) {
  return std::any_of(tolerations.begin(), tolerations.end(), [&](const Toleration& t) { return t.tolerates(taint); });
}

const Taint* forbidding_taint(const std::vector<Taint>& taints, const Tolerations& tolerations) {
  for (const Taint& taint : taints) {
    if (taint.forbids() && !tolerates(tolerations, taint)) return &taint;
  }
  return nullptr;
}

const Taint& cordon_taint() {
  static const Taint taint{"node.kubernetes.io/unschedulable"};
  return taint;
}

const std::vector<Taint>& lost_node_taints() {
  static const std::vector<Taint> taints{{std::string(unreachable_taint_key), "", Effect::no_schedule},
                                         {std::string(unreachable_taint_key), "", Effect::no_execute},
                                         {std::string(out_of_service_taint_key), "nodeshutdown", Effect::no_execute}};
  return taints;
}

}  // namespace koord::kube
