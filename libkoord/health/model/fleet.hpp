#pragma once

#include <vector>

#include "health/model/node_condition.hpp"

namespace koord::health {

/// A node's status, as others see it. A node is silent if it has never published its verdict, or not lately.
enum class FleetStatus { critical, silent, unknown, warning, ok };

/// From worst to best.
constexpr FleetStatus all_fleet_statuses[] = {FleetStatus::critical, FleetStatus::silent, FleetStatus::unknown,
                                              FleetStatus::warning, FleetStatus::ok};

std::string_view status_name(FleetStatus status);

struct FleetNode {
  std::string name;
  FleetStatus status = FleetStatus::silent;
  std::optional<NodeCondition> condition;
  bool is_tainted = false;

  /// A heartbeat from before `silent_before` no longer counts.
  static FleetNode decode(const doc::Field& node, std::int64_t silent_before);

  std::string message() const;
  /// A taint on a healthy node was left behind, and keeps pods away, so it counts too.
  bool needs_attention() const { return status != FleetStatus::ok || is_tainted; }
};

/// What the Nodes of a cluster have published.
struct Fleet {
  std::int64_t time = 0;         // seconds since 1970
  std::vector<FleetNode> nodes;  // worst first, then by name; never empty

  FleetStatus status() const { return nodes.front().status; }
  std::size_t count(FleetStatus wanted) const;
};

}  // namespace koord::health
