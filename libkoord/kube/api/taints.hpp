#pragma once

#include <optional>
#include <string>
#include <vector>

#include "doc/field.hpp"

namespace koord::kube {

/// `any` is a toleration's empty effect.
enum class Effect { no_schedule, prefer_no_schedule, no_execute, any };
std::string_view effect_name(Effect effect);

struct Taint {
  std::string key;
  std::string value;
  Effect effect = Effect::no_schedule;

  static Taint decode(const doc::Field& field);
  bool forbids() const { return effect != Effect::prefer_no_schedule; }
  /// As kubectl writes it: "key=value:NoSchedule".
  std::string text() const;
  bool operator==(const Taint&) const = default;
};

constexpr std::string_view unreachable_taint_key = "node.kubernetes.io/unreachable";
constexpr std::string_view out_of_service_taint_key = "node.kubernetes.io/out-of-service";

/// What the node lifecycle controller adds to a node that is cordoned.
const Taint& cordon_taint();
/// Those of a node that has stopped answering, and that someone has declared out of service.
const std::vector<Taint>& lost_node_taints();

struct Toleration {
  std::string key;
  std::string value;
  bool any_value = false;  // operator Exists
  Effect effect = Effect::any;
  std::optional<std::int64_t> seconds;
  /// "Gt" or "Lt", which are not modelled and count as Exists. Otherwise it is empty.
  std::string_view comparison;

  static Toleration decode(const doc::Field& field);
  bool compares() const { return !comparison.empty(); }
  bool tolerates(const Taint& taint) const {
    return (effect == Effect::any || effect == taint.effect) && (key.empty() || key == taint.key) &&
           (any_value || value == taint.value);
  }
  bool operator==(const Toleration&) const = default;
};

using Tolerations = std::vector<Toleration>;

bool tolerates(const Tolerations& tolerations, const Taint& taint);
/// The first NoSchedule or NoExecute taint that is not tolerated.
const Taint* forbidding_taint(const std::vector<Taint>& taints, const Tolerations& tolerations);

}  // namespace koord::kube
