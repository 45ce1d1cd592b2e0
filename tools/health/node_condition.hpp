#pragma once

#include <string>

#include "doc/field.hpp"
#include "health/trend.hpp"

namespace koord::health {

constexpr std::string_view condition_type = "HealthProblem";
constexpr std::string_view taint_key = "koordctl.koordinator.sh/unhealthy";

/// A node's verdict as a condition of its Node. As with the kubelet's pressure conditions, True is bad.
struct NodeCondition {
  Status status = Status::ok;
  /// "CHECK STATUS, CHECK STATUS: what each found". What is before the colon has no figures, so it seldom changes.
  std::string message;
  std::int64_t heartbeat = 0;  // seconds since 1970
  std::int64_t transition = 0;

  static NodeCondition of(const SettledVerdict& verdict, std::int64_t now);
  /// Nothing if the Node has no such condition.
  static std::optional<NodeCondition> find_in(const doc::Field& node);

  /// "True", "False" or "Unknown"
  std::string_view truth() const;
  std::string_view reason() const;
  std::string_view headline() const { return std::string_view(message).substr(0, message.find(':')); }
};

bool has_health_taint(const doc::Field& node);

}  // namespace koord::health
