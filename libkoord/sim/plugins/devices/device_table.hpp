#pragma once

#include <unordered_map>

#include "sim/cluster/catalog.hpp"

namespace koord::sim {

using DeviceId = std::uint32_t;

/// The devices of all ResourceSlices, and which nodes they reach. Get it from Catalog::derived.
class DeviceTable {
 public:
  struct Entry {
    const kube::ResourceSlice* slice;
    const kube::Device* device;
    /// The first entry with this driver, pool and name: older generations of a pool repeat them.
    DeviceId identity;

    /// "driver/pool/name"
    std::string key() const { return slice->driver + "/" + slice->pool + "/" + device->name; }
  };
  /// From the newest generation of each pool that reaches a node.
  struct Reach {
    std::vector<DeviceId> devices;
    std::string incomplete_pool;  // "driver/pool"
    /// Why nothing can be allocated here.
    std::string fault;
  };

  explicit DeviceTable(const Catalog& catalog);

  std::size_t size() const { return entries_.size(); }
  const Entry& operator[](DeviceId id) const { return entries_[id]; }
  std::optional<DeviceId> find(const kube::DeviceAllocation::Result& result) const;
  const Reach& reach_of(NodeId node) const { return reach_[node]; }

 private:
  struct Slice {
    const kube::ResourceSlice* slice;
    DeviceId first;
  };

  Reach gather(std::vector<Slice> slices) const;

  std::vector<Entry> entries_;
  std::unordered_map<std::string, DeviceId> by_key_;
  std::vector<Reach> reach_;
};

}  // namespace koord::sim
