#include "sim/engine/api/races.hpp"

#include <algorithm>
#include <array>

#include "base/hash.hpp"

namespace koord::sim {

void Races::order_arrivals(std::vector<PodId>& pods) const {
  if (seed_ == 0) return;
  // Each controller starts at some time within `start_span`, and then makes pods at a pace of its own. The slowest pace
  // differs by seed: from whole workloads one after the other, to a pod of each in turn.
  constexpr std::uint64_t start_span = 1 << 20;
  constexpr std::array<std::uint64_t, 3> slowest_paces = {1, start_span / 4, start_span * 2};
  const Hash round = Hash().add(seed_).add("arrivals").add(pods.size());
  const std::uint64_t slowest_pace = slowest_paces[round.value() % slowest_paces.size()];

  const Ownership& ownership = catalog_.derived<Ownership>();
  std::unordered_map<OwnerId, std::uint64_t> pods_made;
  std::vector<std::pair<std::uint64_t, PodId>> arrivals;
  arrivals.reserve(pods.size());
  for (const PodId pod : pods) {
    const OwnerId owner = ownership.owner_of(pod);
    const Hash of_owner = Hash(round).add(owner);
    const std::uint64_t start = Hash(of_owner).add("start").value() % start_span;
    const std::uint64_t pace = Hash(of_owner).add("pace").value() % slowest_pace;
    arrivals.emplace_back(start + pace * pods_made[owner], pod);
    ++pods_made[owner];
  }
  std::ranges::sort(arrivals);
  std::ranges::transform(arrivals, pods.begin(), [](const auto& arrival) { return arrival.second; });
}

void Races::order_controllers(std::vector<OwnerId>& owners) const { shuffle(owners, "controllers"); }

void Races::order_evictions(std::vector<PodId>& pods) const { shuffle(pods, "evictions"); }

std::uint64_t Races::rank_of_node(NodeId node, const kube::Workload& daemon_set) const {
  if (seed_ == 0) return node;
  return Hash().add(seed_).add(daemon_set.meta.name).add(catalog_.node_hash(node)).value();
}

void Races::shuffle(std::vector<std::uint32_t>& ids, std::string_view race) const {
  if (seed_ == 0) {
    std::ranges::sort(ids);
    return;
  }
  const Hash salt = Hash().add(seed_).add(race);
  std::ranges::sort(ids, {}, [&](std::uint32_t id) { return std::pair(Hash(salt).add(id).add(race).value(), id); });
}

}  // namespace koord::sim
