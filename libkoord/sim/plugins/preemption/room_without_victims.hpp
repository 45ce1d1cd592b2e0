#pragma once

#include <map>

#include "sim/cluster/cluster.hpp"

namespace koord::sim {

/// What would be free on each node if all its pods below some priority were gone.
class RoomWithoutVictims {
 public:
  struct Room {
    /// The nodes that have such pods.
    NodeSet has_victims;
    /// By ResourceId, as Usage::free is.
    std::vector<std::vector<std::int64_t>> free;
  };

  explicit RoomWithoutVictims(const Cluster& cluster) : cluster_(cluster) {}

  /// It is right for these nodes, until the cluster changes or the next call. Do not call it during a trial.
  const Room& below(std::int32_t priority, const NodeSet& nodes);

 private:
  struct KeptRoom : Room {
    NodeSet known;
    ChangeLog::Position known_at = 0;
  };

  void measure(NodeId node, std::int32_t priority, Room& room);

  const Cluster& cluster_;
  std::map<std::int32_t, KeptRoom> by_priority_;
  std::vector<__int128> used_;
};

}  // namespace koord::sim
