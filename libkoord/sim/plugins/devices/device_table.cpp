// Follows k8s.io/dynamic-resource-allocation/structured/internal/incubating/pools_incubating.go.
#include "sim/plugins/devices/device_table.hpp"

#include <fmt/core.h>

#include <set>

#include "kube/release/behaviour.hpp"
#include "sim/cluster/limits.hpp"
#include "sim/cluster/node_index.hpp"

namespace koord::sim {
namespace {

NodeSet nodes_reached_by(const kube::DeviceNodes& reach, const Catalog& catalog) {
  if (reach.name.empty()) {
    return reach.selector ? catalog.derived<NodeIndex>().matching(*reach.selector) : catalog.all_nodes();
  }
  NodeSet nodes = catalog.no_nodes();
  if (const NodeId node = catalog.find_node(reach.name); node != no_node) nodes.set(node);
  return nodes;
}

/// The counter in the first of these slices that has its set, or null.
const Quantity* find_counter(std::span<const kube::ResourceSlice* const> slices, const std::string& set,
                             const std::string& name) {
  for (const kube::ResourceSlice* slice : slices) {
    const auto counters = slice->shared_counters.find(set);
    if (counters == slice->shared_counters.end()) continue;
    const auto counter = counters->second.find(name);
    return counter != counters->second.end() ? &counter->second : nullptr;
  }
  return nullptr;
}

}  // namespace

DeviceTable::DeviceTable(const Catalog& catalog) : catalog_(catalog) {
  std::vector<std::vector<Slice>> slices_by_node(catalog.node_count());
  std::size_t pairs = 0;
  const auto reach = [&](const kube::ResourceSlice& slice, const kube::DeviceNodes& where, DeviceId first,
                         DeviceId end) {
    const NodeSet nodes = nodes_reached_by(where, catalog);
    // A slice without devices takes room too.
    pairs += nodes.count() * std::max<std::size_t>(1, end - first);
    device_reach_limit.enforce(pairs);
    nodes.for_each([&](NodeId node) {
      std::vector<Slice>& slices = slices_by_node[node];
      if (slices.empty() || slices.back().slice != &slice) slices.push_back({&slice});
      for (DeviceId id = first; id < end; ++id) slices.back().devices.push_back(id);
    });
  };
  for (const kube::ResourceSlice& slice : catalog.inventory().resource_slices) {
    const DeviceId first = entries_.size();
    add_entries(slice);
    if (slice.nodes) {
      reach(slice, *slice.nodes, first, entries_.size());
      continue;
    }
    for (DeviceId id = first; id < entries_.size(); ++id) reach(slice, *entries_[id].device->nodes, id, id + 1);
  }
  for (Entry& entry : entries_) entry.identity = by_key_.at(entry.key());
  link_counters();
  find_nodes_of_pools();
  for (std::vector<Slice>& slices : slices_by_node) reach_.push_back(gather(std::move(slices)));
}

void DeviceTable::add_entries(const kube::ResourceSlice& slice) {
  std::vector<const kube::ResourceSlice*>& pool = pools_[{slice.driver, slice.pool}];
  if (!pool.empty() && pool.front()->generation < slice.generation) pool.clear();
  if (pool.empty() || pool.front()->generation == slice.generation) pool.push_back(&slice);
  for (const kube::Device& device : slice.devices) {
    const DeviceId id = entries_.size();
    const Entry& entry =
        entries_.emplace_back(Entry{.slice = &slice,
                                    .device = &device,
                                    .taints = kube::taints_of(slice, device, catalog_.inventory().device_taint_rules)});
    DeviceId& newest = by_key_.try_emplace(entry.key(), id).first->second;
    if (entries_[newest].slice->generation < slice.generation) newest = id;
  }
}

/// Up to 1.34 a counter set is in the slice of its devices, and later it is in another slice of their pool.
void DeviceTable::link_counters() {
  std::unordered_map<const Quantity*, CounterId> ids;
  for (Entry& entry : entries_) {
    for (const auto& [set, amounts] : entry.device->consumed_counters) {
      for (const auto& [name, amount] : amounts) {
        const Quantity* total = find_counter({&entry.slice, 1}, set, name);
        if (total == nullptr) total = find_counter(pools_.at({entry.slice->driver, entry.slice->pool}), set, name);
        if (total == nullptr) {
          entry.lacks_a_counter = true;
          continue;
        }
        const auto [id, is_new] = ids.try_emplace(total, counter_totals_.size());
        if (is_new) counter_totals_.push_back(*total);
        entry.counters.emplace_back(id->second, amount);
      }
    }
  }
}

void DeviceTable::find_nodes_of_pools() {
  std::map<PoolKey, std::string_view> names;
  for (const kube::ResourceSlice& slice : catalog_.inventory().resource_slices) {
    std::string_view& name = names.try_emplace({slice.driver, slice.pool}, slice.node_name()).first->second;
    if (name != slice.node_name()) name = "";
  }
  for (Entry& entry : entries_)
    entry.node_of_pool = catalog_.find_node(names.at({entry.slice->driver, entry.slice->pool}));
}

/// Pools are searched by driver and name, those with binding conditions last, and their slices by name.
DeviceTable::Reach DeviceTable::gather(std::vector<Slice> slices) const {
  const auto pool_of = [](const Slice& one) { return PoolKey(one.slice->driver, one.slice->pool); };
  std::ranges::sort(slices, {}, [&](const Slice& one) {
    return std::tuple(pool_of(one), -one.slice->generation, std::string_view(one.slice->meta.name));
  });
  std::vector<std::span<const Slice>> pools;
  for (auto first = slices.begin(); first != slices.end();) {
    const auto end =
        std::find_if(first, slices.end(), [&](const Slice& one) { return pool_of(one) != pool_of(*first); });
    pools.emplace_back(first, std::find_if(first, end, [&](const Slice& one) {
                         return one.slice->generation != first->slice->generation;
                       }));
    first = end;
  }
  std::ranges::stable_partition(pools, [](std::span<const Slice> pool) {
    return std::ranges::none_of(pool, [](const Slice& one) {
      return std::ranges::any_of(one.slice->devices, &kube::Device::has_binding_conditions);
    });
  });
  Reach reach;
  for (const std::span<const Slice> pool : pools) add_pool(pool, reach);
  return reach;
}

/// The slices are those of one pool and generation that reach the node.
void DeviceTable::add_pool(std::span<const Slice> slices, Reach& reach) const {
  const kube::ResourceSlice& first = *slices.front().slice;
  const std::string name = first.driver + "/" + first.pool;
  const bool skips_unusable = catalog_.release().has(kube::Behaviour::unusable_pools_skipped);
  bool is_complete = std::ssize(slices) == first.slices_in_pool;
  if (!is_complete && skips_unusable) {
    const std::vector<const kube::ResourceSlice*>& whole = pools_.at({first.driver, first.pool});
    if (whole.front()->generation > first.generation) return;
    is_complete = std::ssize(whole) == first.slices_in_pool;
  }
  if (!is_complete && reach.incomplete_pool.empty()) reach.incomplete_pool = name;
  if (!is_complete && skips_unusable) return;

  std::vector<DeviceId> devices;
  std::set<DeviceId> seen;
  bool is_valid = true;
  for (const Slice& slice : slices) {
    for (const DeviceId id : slice.devices) {
      devices.push_back(id);
      const bool is_repeated = !seen.insert(entries_[id].identity).second;
      is_valid = is_valid && !is_repeated && !entries_[id].lacks_a_counter;
      if (!is_repeated || skips_unusable) continue;
      reach.fault = fmt::format("pool {} is invalid: duplicate device name {}", name, entries_[id].device->name);
    }
  }
  if (is_valid) reach.devices.insert(reach.devices.end(), devices.begin(), devices.end());
  if (!is_valid && reach.invalid_pool.empty()) reach.invalid_pool = name;
}

std::optional<DeviceId> DeviceTable::find(const kube::DeviceAllocation::Result& result) const {
  const auto found = by_key_.find(result.driver + "/" + result.pool + "/" + result.device);
  return found != by_key_.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace koord::sim
