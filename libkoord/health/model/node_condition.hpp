#pragma once

#include <string>

#include "doc/field.hpp"
#include "health/model/trend.hpp"

namespace koord::health {

constexpr std::string_view condition_type = "HealthProblem";
constexpr std::string_view taint_key = "koordctl.koordinator.sh/unhealthy";
constexpr std::size_t longest_event_message = 1024;  // bytes

/// A node's verdict as a condition of its Node. As with the kubelet's pressure conditions, True is bad.
struct NodeCondition {
  Status status = Status::ok;
  /// "CHECK STATUS, CHECK STATUS". It has no figures, so it changes only when some check's status does.
  std::string summary;
  /// What each of those checks found.
  std::string details;
  std::int64_t last_heartbeat = 0;  // seconds since 1970
  std::int64_t last_transition = 0;

  static NodeCondition of(const SettledVerdict& verdict, std::int64_t now);
  /// Nothing if the Node has no such condition.
  static std::optional<NodeCondition> find_in(const doc::Field& node);

  /// The condition's own `status`: "True", "False" or "Unknown".
  std::string_view api_status() const;
  std::string_view reason() const;
  /// "SUMMARY: DETAILS", as the Node stores it.
  std::string message() const { return details.empty() ? summary : summary + ": " + details; }
};

bool has_health_taint(const doc::Field& node);

}  // namespace koord::health
