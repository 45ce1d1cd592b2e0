#include "sim/plugins/preemption/room_without_victims.hpp"

namespace koord::sim {

const RoomWithoutVictims::Room& RoomWithoutVictims::below(std::int32_t priority, const NodeSet& nodes) {
  const Catalog& catalog = cluster_.catalog();
  // Pods are tried in the order of their priority, so few are in use at a time.
  constexpr std::size_t most_priorities = 8;
  if (by_priority_.size() == most_priorities && !by_priority_.contains(priority)) by_priority_.clear();
  const auto [entry, is_new] = by_priority_.try_emplace(priority);
  KeptRoom& room = entry->second;
  if (is_new) {
    room.known = catalog.no_nodes();
    room.has_victims = catalog.no_nodes();
    room.free.assign(catalog.resource_count(), std::vector<std::int64_t>(catalog.padded_node_count()));
  }
  cluster_.changed_nodes().catch_up(room.known, room.known_at);
  for (std::uint32_t word = 0; word < nodes.word_count(); ++word) {
    for_each_bit(word, nodes.word(word) & ~room.known.word(word), [&](NodeId node) { measure(node, priority, room); });
  }
  room.known |= nodes;
  return room;
}

void RoomWithoutVictims::measure(NodeId node, std::int32_t priority, Room& room) {
  const Catalog& catalog = cluster_.catalog();
  used_.clear();
  for (ResourceId id = 0; id < catalog.resource_count(); ++id) used_.push_back(cluster_.usage(id).used[node]);
  room.has_victims.reset(node);
  for (const PodId pod : cluster_.pods_on(node)) {
    const PodClass& pod_class = catalog.class_of(pod);
    if (pod_class.priority >= priority) continue;
    room.has_victims.set(node);
    for (const auto [id, amount] : pod_class.holds) used_[id] -= amount;
  }
  for (ResourceId id = 0; id < catalog.resource_count(); ++id) {
    const auto used = static_cast<std::int64_t>(std::min<__int128>(used_[id], INT64_MAX));
    room.free[id][node] = catalog.allocatable(id).amount[node] - used;
  }
}

}  // namespace koord::sim
