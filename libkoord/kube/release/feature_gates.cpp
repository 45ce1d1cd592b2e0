#include "kube/release/feature_gates.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "kube/release/known_feature_gates.hpp"

namespace koord::kube {
namespace {

/// One that no release has is absent from all.
FeatureGateState state_of(std::string_view name, int minor) {
  const std::span<const KnownFeatureGate> known = known_feature_gates();
  const auto found = std::ranges::lower_bound(known, name, {}, &KnownFeatureGate::name);
  return found != known.end() && found->name == name ? found->in(minor) : FeatureGateState();
}

std::string similar_feature_gate(std::string_view name, int minor) {
  std::vector<std::string_view> names;
  for (const KnownFeatureGate& known : known_feature_gates()) {
    if (known.in(minor).stage != FeatureStage::absent) names.push_back(known.name);
  }
  return did_you_mean(name, names);
}

[[noreturn]] void refuse_assignment(std::string message, std::string hint = {}) {
  throw Error::bad_input(std::move(message), {.field = "--feature-gates"}, std::move(hint));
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
    assign(name, *value);
  }
  changed_.clear();
  for (const KnownFeatureGate& known : known_feature_gates()) {
    if (is_enabled(known.name) != known.in(minor_).by_default) changed_.push_back(known.name);
  }
}

void FeatureGates::assign(std::string_view name, bool value) {
  const FeatureGateState state = state_of(name, minor_);
  if (state.stage == FeatureStage::absent) {
    const bool may_be_new = minor_ > newest_minor_with_all_feature_gates && !state.was_removed;
    if (!may_be_new) {
      refuse_assignment(fmt::format("kube-scheduler 1.{} has no feature gate {}", minor_, name),
                        similar_feature_gate(name, minor_));
    }
    unknown_.emplace_back(name);
  }
  if (state.stage == FeatureStage::locked && value != state.by_default) {
    refuse_assignment(fmt::format("the feature gate {} is locked to {} in 1.{}", name, state.by_default, minor_));
  }
  assigned_[std::string(name)] = value;
}

std::optional<bool> FeatureGates::find(std::string_view name) const {
  if (state_of(name, minor_).stage == FeatureStage::absent) return std::nullopt;
  return is_enabled(name);
}

bool FeatureGates::is_enabled(std::string_view name) const {
  const FeatureGateState state = state_of(name, minor_);
  auto assigned = assigned_.find(name);
  if (assigned == assigned_.end() && state.stage == FeatureStage::alpha) assigned = assigned_.find("AllAlpha");
  if (assigned == assigned_.end() && state.stage == FeatureStage::beta) assigned = assigned_.find("AllBeta");
  return assigned != assigned_.end() ? assigned->second : state.by_default;
}

}  // namespace koord::kube
