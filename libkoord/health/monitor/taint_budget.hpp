#pragma once

#include "health/monitor/taint_limit.hpp"
#include "net/api_client.hpp"

/// Holds the number of tainted Nodes within --max-tainted, however many nodes decide at once.
///
/// A node first adds its claim to a Lease, whose writes the API server puts in one order. It then lists the Nodes, and
/// counts those that are tainted and those whose claim came before its own. So of any nodes that are tainted together,
/// the last to claim has counted all the others. A node that finds the Lease full lists nothing, which spares the API
/// server when a whole fleet falls sick.
namespace koord::health {

struct TaintRoom {
  bool is_granted = false;
  std::int64_t nodes = 0;  // in the cluster
  std::int64_t allowed = 0;
};

/// If it is granted, the taint may be added by a write that requires `node_version`, and by no other.
/// Throws an Error if the API server fails it.
TaintRoom claim_room_for_taint(net::ApiClient& api, const TaintLimit& limit, const std::string& node_name,
                               const std::string& node_version);

/// For a node that has no taint, and no write under way that would add it. Others would find that out within minutes,
/// so a failure is only logged.
void give_up_room_for_taint(net::ApiClient& api, const std::string& node_name);

}  // namespace koord::health
