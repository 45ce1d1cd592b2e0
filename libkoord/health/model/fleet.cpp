#include "health/model/fleet.hpp"

#include <algorithm>

namespace koord::health {
namespace {

FleetStatus fleet_status_of(Status status) {
  switch (status) {
    case Status::skipped:
    case Status::ok: return FleetStatus::ok;
    case Status::warning: return FleetStatus::warning;
    case Status::unknown: return FleetStatus::unknown;
    case Status::critical: return FleetStatus::critical;
  }
  return FleetStatus::unknown;
}

}  // namespace

std::string_view status_name(FleetStatus status) {
  switch (status) {
    case FleetStatus::critical: return "critical";
    case FleetStatus::silent: return "silent";
    case FleetStatus::unknown: return "unknown";
    case FleetStatus::warning: return "warning";
    case FleetStatus::ok: return "ok";
  }
  return {};
}

FleetNode FleetNode::decode(const doc::Field& node, std::int64_t silent_before) {
  FleetNode decoded{.name = std::string(node["metadata"]["name"].string()),
                    .condition = NodeCondition::find_in(node),
                    .is_tainted = has_health_taint(node)};
  if (decoded.condition && decoded.condition->last_heartbeat >= silent_before) {
    decoded.status = fleet_status_of(decoded.condition->status);
  }
  return decoded;
}

std::string FleetNode::message() const {
  if (!condition) return "has never reported";
  return status == FleetStatus::silent ? "last said: " + condition->message() : condition->message();
}

std::size_t Fleet::count(FleetStatus wanted) const { return std::ranges::count(nodes, wanted, &FleetNode::status); }

}  // namespace koord::health
