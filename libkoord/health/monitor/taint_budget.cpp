#include "health/monitor/taint_budget.hpp"

#include <cstdlib>
#include <ctime>
#include <set>

#include "base/log.hpp"
#include "health/model/node_condition.hpp"
#include "health/monitor/taint_lease.hpp"

namespace koord::health {
namespace {

/// The Nodes at one moment.
struct NodeCensus {
  std::map<std::string, std::string> versions;
  std::set<std::string> tainted;

  /// Whether a claim that was made before this census has been used, or still can be.
  bool upholds(const std::string& node, const std::string& claimed_version) const {
    const auto found = versions.find(node);
    return tainted.contains(node) || (found != versions.end() && found->second == claimed_version);
  }
};

NodeCensus take_node_census(net::ApiClient& api) {
  NodeCensus census;
  // With no resourceVersion, the list holds every write that came before it.
  api.list("/api/v1/nodes", [&](const doc::Field& node) {
    const std::string name(node["metadata"]["name"].string());
    census.versions[name] = node["metadata"]["resourceVersion"].string();
    if (has_health_taint(node)) census.tainted.insert(name);
  });
  return census;
}

std::int64_t count_nodes(net::ApiClient& api) {
  const doc::Document page = api.get("/api/v1/nodes?limit=1");
  const std::int64_t remaining = page.root()["metadata"]["remainingItemCount"].integer_in(0, INT32_MAX, 0);
  return static_cast<std::int64_t>(page.root()["items"].items().size()) + remaining;
}

/// Returns the other nodes' claims, all of which came first. Nothing if they leave no room, and no claim was made.
std::optional<TaintClaims> add_claim(net::ApiClient& api, std::int64_t allowed, const std::string& node_name,
                                     const std::string& node_version) {
  // Even a full Lease lets one node in after this long, to clear out the claims of Nodes that were deleted or had
  // their taint lifted by hand. A wrong clock can only cause a list too many.
  constexpr std::int64_t seconds_between_checks = 60;
  std::optional<TaintClaims> earlier;
  update_taint_claims(api, [&](TaintClaims& claims) {
    const std::int64_t now = std::time(nullptr);
    earlier = claims;
    earlier->versions.erase(node_name);
    if (std::ssize(earlier->versions) >= allowed && std::abs(now - claims.checked_at) < seconds_between_checks) {
      earlier.reset();
      return;
    }
    claims.versions[node_name] = node_version;
    claims.checked_at = now;
  });
  return earlier;
}

/// Drops the claims that the census has shown to be void, and adds the taints that were set without one.
void correct_claims(TaintClaims& claims, const TaintClaims& earlier, const NodeCensus& census) {
  for (const auto& [node, version] : earlier.versions) {
    const auto claim = claims.versions.find(node);
    const bool is_unchanged = claim != claims.versions.end() && claim->second == version;
    if (is_unchanged && !census.upholds(node, version)) claims.versions.erase(claim);
  }
  for (const std::string& node : census.tainted) claims.versions.emplace(node, "");
}

}  // namespace

TaintRoom claim_room_for_taint(net::ApiClient& api, const TaintLimit& limit, const std::string& node_name,
                               const std::string& node_version) {
  TaintRoom room{.nodes = count_nodes(api)};
  room.allowed = limit.of(room.nodes);
  if (room.allowed == 0) return room;
  const std::optional<TaintClaims> earlier = add_claim(api, room.allowed, node_name, node_version);
  if (!earlier) return room;

  const NodeCensus census = take_node_census(api);
  std::set<std::string> holders = census.tainted;
  for (const auto& [node, version] : earlier->versions) {
    if (census.upholds(node, version)) holders.insert(node);
  }
  holders.erase(node_name);
  room.nodes = std::ssize(census.versions);
  room.allowed = limit.of(room.nodes);
  room.is_granted = std::ssize(holders) < room.allowed;
  update_taint_claims(api, [&](TaintClaims& claims) {
    if (!room.is_granted) claims.versions.erase(node_name);
    correct_claims(claims, *earlier, census);
  });
  return room;
}

void give_up_room_for_taint(net::ApiClient& api, const std::string& node_name) {
  try {
    update_taint_claims(api, [&](TaintClaims& claims) { claims.versions.erase(node_name); });
  } catch (const Error& error) {
    log::warning("this node still counts towards --max-tainted for a while: {}", error.what());
  }
}

}  // namespace koord::health
