#pragma once

#include "health/model/fleet.hpp"
#include "net/kube_access.hpp"

namespace koord::health {

struct FleetQuery {
  /// If there are none, the API server is asked.
  std::vector<std::string> files;
  net::KubeAccess kube;
  /// A label selector for the API server.
  std::string selector;
  Duration silent_after = std::chrono::minutes(30);
};

/// Finding no Node is an Error, as nothing would then have been checked.
Fleet read_fleet(const FleetQuery& query);

}  // namespace koord::health
