#pragma once

#include <map>
#include <unordered_map>

#include "sim/cluster/catalog.hpp"

namespace koord::sim {

using DeviceId = std::uint32_t;
/// One counter of one of a pool's counter sets.
using CounterId = std::uint32_t;

/// The devices of all ResourceSlices, and which nodes they reach. Get it from Catalog::derived.
class DeviceTable {
 public:
  struct Entry {
    const kube::ResourceSlice* slice;
    const kube::Device* device;
    /// The entry with this driver, pool and name in the newest generation: older ones repeat them.
    DeviceId identity;
    /// Its own, and those of the DeviceTaintRules that select it.
    std::vector<kube::Taint> taints;
    /// What it draws on the shared counters while it is allocated.
    std::vector<std::pair<CounterId, Quantity>> counters;
    /// It names a counter that its pool lacks.
    bool lacks_a_counter = false;
    /// The one node that the devices of its pool reach, or `no_node` if they may reach several.
    NodeId node_of_pool = no_node;

    /// "driver/pool/name"
    std::string key() const { return slice->driver + "/" + slice->pool + "/" + device->name; }
  };
  /// From the newest generation of each pool that reaches a node.
  struct Reach {
    std::vector<DeviceId> devices;
    /// The first of each, as "driver/pool". An invalid one is passed over.
    std::string incomplete_pool, invalid_pool;
    /// Why nothing can be allocated here.
    std::string fault;
  };

  explicit DeviceTable(const Catalog& catalog);

  std::size_t size() const { return entries_.size(); }
  const Entry& operator[](DeviceId id) const { return entries_[id]; }
  std::optional<DeviceId> find(const kube::DeviceAllocation::Result& result) const;
  const Reach& reach_of(NodeId node) const { return reach_[node]; }
  /// By CounterId.
  const std::vector<Quantity>& counter_totals() const { return counter_totals_; }

 private:
  /// A driver and a pool's name.
  using PoolKey = std::pair<std::string_view, std::string_view>;
  /// A slice that reaches a node, with those of its devices that do.
  struct Slice {
    const kube::ResourceSlice* slice;
    std::vector<DeviceId> devices;
  };

  void add_entries(const kube::ResourceSlice& slice);
  void link_counters();
  void find_nodes_of_pools();
  Reach gather(std::vector<Slice> slices) const;
  void add_pool(std::span<const Slice> slices, Reach& reach) const;

  const Catalog& catalog_;
  std::vector<Entry> entries_;
  std::unordered_map<std::string, DeviceId> by_key_;
  /// The slices of each pool's newest generation.
  std::map<PoolKey, std::vector<const kube::ResourceSlice*>> pools_;
  std::vector<Quantity> counter_totals_;
  std::vector<Reach> reach_;
};

}  // namespace koord::sim
