#include "sim/framework/feature_gates.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "sim/framework/known_feature_gates.hpp"

namespace koord::sim {
namespace {

const KnownFeatureGate* find_known(std::string_view name) {
  const std::span<const KnownFeatureGate> known = known_feature_gates();
  const auto found = std::ranges::find(known, name, &KnownFeatureGate::name);
  return found != known.end() ? &*found : nullptr;
}

[[noreturn]] void refuse_assignment(std::string message, std::string hint = {}) {
  throw Error::bad_input(std::move(message), {.field = "--feature-gates"}, std::move(hint));
}

void check_assignment(std::string_view name, bool value) {
  const KnownFeatureGate* known = find_known(name);
  if (known == nullptr) {
    std::vector<std::string_view> names;
    for (const KnownFeatureGate& other : known_feature_gates()) names.push_back(other.name);
    refuse_assignment(fmt::format("kube-scheduler 1.34 has no feature gate {}", name), did_you_mean(name, names));
  }
  if (known->stage == FeatureStage::locked && value != known->by_default) {
    refuse_assignment(fmt::format("the feature gate {} is locked to {}", name, known->by_default));
  }
}

}  // namespace

void FeatureGates::set(std::string_view assignments) {
  for (const std::string_view assignment : split(assignments, ",")) {
    if (trim(assignment).empty()) continue;
    const std::vector<std::string_view> sides = split(assignment, "=");
    const std::optional<bool> value = sides.size() == 2 ? parse_go_bool(trim(sides[1])) : std::nullopt;
    if (!value) refuse_assignment("each item must be NAME=true or NAME=false");
    std::string_view name = trim(sides[0]);
    constexpr std::string_view component = "kube:";
    if (name.starts_with(component)) name.remove_prefix(component.size());
    check_assignment(name, *value);
    assigned_[std::string(name)] = *value;
  }
  changed_.clear();
  for (const KnownFeatureGate& known : known_feature_gates()) {
    if (is_enabled(known.name) != known.by_default) changed_.push_back(known.name);
  }
}

std::optional<bool> FeatureGates::find(std::string_view name) const {
  const KnownFeatureGate* known = find_known(name);
  if (known == nullptr) return std::nullopt;
  auto assigned = assigned_.find(name);
  if (assigned == assigned_.end() && known->stage == FeatureStage::alpha) assigned = assigned_.find("AllAlpha");
  if (assigned == assigned_.end() && known->stage == FeatureStage::beta) assigned = assigned_.find("AllBeta");
  return assigned != assigned_.end() ? assigned->second : known->by_default;
}

}  // namespace koord::sim
