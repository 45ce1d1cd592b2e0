#include "sim/scenario/contested_room.hpp"

#include <numeric>

namespace koord::sim {

NodeId node_given_to(PodId pod, const Engine& engine) {
  if (const NodeId node = engine.cluster().node_of(pod); node != no_node) return node;
  const Outcome* outcome = engine.scheduler().outcome_of(pod);
  return outcome != nullptr ? outcome->node : no_node;
}

ContestedRoom::ContestedRoom(const Engine& engine, const Cluster& start, std::span<const PodId> pods)
    : catalog_(engine.catalog()), pods_(pods), resources_(catalog_.resource_count()) {
  std::vector<std::int64_t> largest(resources_.size());
  for (const PodId pod : pods) {
    const NodeId earlier_node = start.node_of(pod), node = node_given_to(pod, engine);
    for (const auto [id, amount] : catalog_.class_of(pod).wants) {
      Resource& resource = resources_[id];
      if (resource.free.empty()) {
        resource.free.assign(start.usage(id).free.begin(), start.usage(id).free.end());
        // The room of Reservations is not to be had.
        for (NodeId each = 0; each < catalog_.node_count(); ++each)
          resource.free[each] -= static_cast<double>(engine.cluster().aside(id, each) - start.aside(id, each));
        resource.taken.resize(resource.free.size());
      }
      largest[id] = std::max(largest[id], amount);
      resource.total += static_cast<double>(amount);
      // A pod that is placed again has first given its room back.
      if (earlier_node != no_node) resource.free[earlier_node] += static_cast<double>(amount);
      if (node == no_node) continue;
      resource.taken[node] += static_cast<double>(amount);
      resource.most_taken = std::max(resource.most_taken, resource.taken[node]);
    }
  }
  for (ResourceId id = 0; id < largest.size(); ++id) {
    if (largest[id] > 0) largest_.push_back({id, largest[id]});
  }
}

/// Another seed moves the load between nodes, but it does not give one node twice what the busiest got in this run.
bool ContestedRoom::cannot_fill_up(NodeId node, Amounts wants) const {
  return std::ranges::all_of(wants, [&](Amount want) {
    const Resource& resource = resources_[want.resource];
    return resource.free[node] >= std::min(resource.total, 2 * resource.most_taken + static_cast<double>(want.value));
  });
}

const std::vector<double>& ContestedRoom::largest_sums(ResourceId id) {
  std::vector<double>& sums = resources_[id].largest_sums;
  if (!sums.empty()) return sums;
  for (const PodId pod : pods_) sums.push_back(static_cast<double>(amount_of(catalog_.class_of(pod).wants, id)));
  std::ranges::sort(sums, std::greater());
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  return sums;
}

/// The fewest pods that could leave the node without room for this one.
std::size_t ContestedRoom::pods_to_fill(NodeId node, Amounts wants) {
  std::size_t fewest = pods_.size();
  for (const auto [id, amount] : wants) {
    const double spare = resources_[id].free[node] - static_cast<double>(amount);
    if (spare < 0) return 0;
    const std::vector<double>& sums = largest_sums(id);
    fewest = std::min<std::size_t>(fewest, std::ranges::upper_bound(sums, spare) - sums.begin() + 1);
  }
  return fewest;
}

bool ContestedRoom::is_ample(std::span<const NodeId> nodes, Amounts wants, std::size_t needed) {
  std::size_t safe_nodes = 0;
  for (const NodeId node : nodes) {
    if (cannot_fill_up(node, wants)) ++safe_nodes;
    if (safe_nodes == needed) return true;
  }
  // Or else there are too few pods to fill all but `needed - 1` of the nodes.
  const Resource& pod_slots = resources_[resource::pods];
  const std::size_t other_pods = pods_.size() - 1;
  std::size_t to_fill_all = 0, to_fill_largest = 0;
  double landed = 0;
  for (const NodeId node : nodes) {
    const std::size_t pods = pods_to_fill(node, wants);
    to_fill_all += pods;
    to_fill_largest = std::max(to_fill_largest, pods);
    if (to_fill_all > other_pods + (needed - 1) * to_fill_largest) return true;
    landed += pod_slots.taken[node];
  }
  // Of many pods, a part of the cluster gets about the same share with any seed.
  const auto most_that_come = static_cast<std::size_t>(1.25 * landed + 2 * pod_slots.most_taken);
  return to_fill_all > most_that_come + (needed - 1) * to_fill_largest;
}

bool ContestedRoom::is_ample(std::span<const NodeId> nodes, Amounts wants, const DeviceMargin& devices,
                             std::size_t needed) {
  // No default score heeds devices, so a node may get any share of the pods that claim them.
  struct Cost {
    std::int64_t of_all = 0, largest = 0;

    void add(std::int64_t of_a_node) {
      of_all += of_a_node;
      largest = std::max(largest, of_a_node);
    }
    /// Of blocking all nodes but the `needed - 1` dearest.
    std::int64_t least(std::size_t needed) const { return of_all - static_cast<std::int64_t>(needed - 1) * largest; }
  };
  Cost in_devices, in_pods;
  for (const NodeId node : nodes) {
    const std::int64_t to_block = devices.to_block[node];
    if (to_block == 0) continue;
    if (cannot_fill_up(node, wants)) in_devices.add(to_block);
    const std::int64_t pods_to_block = (to_block + devices.taken_by_one - 1) / devices.taken_by_one;
    in_pods.add(std::min(pods_to_block, static_cast<std::int64_t>(pods_to_fill(node, wants))));
    if (in_devices.least(needed) > devices.taken_by_all || in_pods.least(needed) > devices.other_pods) return true;
  }
  return false;
}

}  // namespace koord::sim
