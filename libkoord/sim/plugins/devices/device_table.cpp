// Follows k8s.io/dynamic-resource-allocation/structured/internal/incubating/pools_incubating.go.
#include "sim/plugins/devices/device_table.hpp"
#include <fmt/core.h>
#include <set>
#include "sim/cluster/limits.hpp"
#include "sim/cluster/node_index.hpp"

namespace koord::sim {

namespace {

NodeSet nodes_reached_by(const kube::ResourceSlice& slice, const Catalog& catalog) {
  if (slice.node_name.empty()) {
    return slice.node_selector ? catalog.derived<NodeIndex>().matching(*slice.node_selector) : catalog.all_nodes();
  }
  NodeSet nodes = catalog.no_nodes();
  if (const NodeId node = catalog.find_node(slice.node_name); node != no_node) nodes.set(node);
  return nodes;
}

}  // namespace

DeviceTable::DeviceTable(const Catalog& catalog) {
  std::vector<std::vector<Slice>> slices_by_node(catalog.node_count());
  std::size_t pairs = 0;
  for (const kube::ResourceSlice& slice : catalog.inventory().resource_slices) {
    const Slice placed{&slice, static_cast<DeviceId>(entries_.size())};
    for (const kube::Device& device : slice.devices) {
      Entry entry{&slice, &device};
      entry.identity = by_key_.try_emplace(entry.key(), entries_.size()).first->second;
      entries_.push_back(entry);
    }
    const NodeSet nodes = nodes_reached_by(slice, catalog);
    // A slice without devices takes room too.
    pairs += nodes.count() * std::max<std::size_t>(1, slice.devices.size());
    device_reach_limit.enforce(pairs);
    nodes.for_each([&](NodeId node) { slices_by_node[node].push_back(placed); });
  }
  for (std::vector<Slice>& slices : slices_by_node) reach_.push_back(gather(std::move(slices)));
}

DeviceTable::Reach DeviceTable::gather(std::vector<Slice> slices) const {
  const auto pool_of = [](const Slice& one) { return std::tie(one.slice->driver, one.slice->pool); };
  std::ranges::stable_sort(slices, [&](const Slice& left, const Slice& right) {
    return pool_of(left) != pool_of(right) ? pool_of(left) < pool_of(right)
                                           : left.slice->generation > right.slice->generation;
  });
  Reach reach;
  std::set<DeviceId> seen;
  for (auto at = slices.begin(); at != slices.end();) {
    const Slice newest = *at;
    const std::string pool = newest.slice->driver + "/" + newest.slice->pool;
    std::int64_t present = 0;
    for (; at != slices.end() && pool_of(*at) == pool_of(newest); ++at) {
      if (at->slice->generation != newest.slice->generation) continue;
      ++present;
      for (DeviceId id = at->first; id < at->first + at->slice->devices.size(); ++id) {
        reach.devices.push_back(id);
        if (seen.insert(entries_[id].identity).second) continue;
        reach.fault = fmt::format("pool {} is invalid: duplicate device name {}", pool, entries_[id].device->name);
      }
    }
    if (present != newest.slice->slices_in_pool && reach.incomplete_pool.empty()) reach.incomplete_pool = pool;
  }
  return reach;
}

std::optional<DeviceId> DeviceTable::find(const kube::DeviceAllocation::Result& result) const {
  const auto found = by_key_.find(result.driver + "/" + result.pool + "/" + result.device);
  return found != by_key_.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace koord::sim
