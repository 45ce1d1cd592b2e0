#pragma once

#include <functional>
#include <map>

#include "net/api_client.hpp"

namespace koord::health {

/// The nodes that have the taint, or are about to set it. See koordctl-health-fleet(1).
struct TaintClaims {
  /// For each node, the resourceVersion of its Node to which it may add the taint. Once the Node has another version
  /// and no taint, the claim can never be used. So no clock is needed to tell that its owner has gone.
  std::map<std::string, std::string> versions;
  /// When a node last set out to hold the claims against the Nodes, in seconds since 1970.
  std::int64_t checked_at = 0;

  /// Throws a could-not-run Error if the Lease's annotation is damaged.
  static TaintClaims decode(const doc::Field& lease);

  bool operator==(const TaintClaims&) const = default;
};

/// Changes the claims in the one Lease that all nodes share, and makes that Lease if need be. If another node writes
/// first, `change` is called again, with what that node wrote. Nothing is written if it changes nothing.
/// Throws an Error if the API server fails it.
void update_taint_claims(net::ApiClient& api, const std::function<void(TaintClaims&)>& change);

}  // namespace koord::health
