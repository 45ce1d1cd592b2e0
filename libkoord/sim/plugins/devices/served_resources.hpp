#pragma once

#include <map>

#include "sim/framework/scores.hpp"
#include "sim/framework/world.hpp"

namespace koord::sim {

/// The extended resources that DeviceClasses serve, on the nodes that advertise none of them. Get it from
/// Catalog::derived.
class ServedResources {
 public:
  explicit ServedResources(const Catalog& catalog);

  bool empty() const { return classes_.empty(); }
  /// Or null.
  const kube::DeviceClass* class_of(ResourceId id) const { return empty() ? nullptr : classes_[id]; }

 private:
  std::vector<const kube::DeviceClass*> classes_;  // by ResourceId, or empty if none is served
};

/// What a score sees of a resource. On a node where a DeviceClass serves it, those are the class's devices.
class ScoredDevices {
 public:
  struct Columns {
    const Allocatable& allocatable;
    const Usage& usage;
  };

  explicit ScoredDevices(World& world);

  /// `usage` is that of the pods' requests. The result is right for the sample's nodes, until the next call for this
  /// resource.
  Columns columns(ResourceId id, const Usage& usage, const NodeSample& sample) {
    if (served_ == nullptr || served_->class_of(id) == nullptr) return {world_.catalog().allocatable(id), usage};
    return count_devices(id, usage, sample);
  }
  /// If not, a node's columns change only when the node does.
  bool counts_devices() const { return served_ != nullptr && !served_->empty(); }

 private:
  Columns count_devices(ResourceId id, const Usage& usage, const NodeSample& sample);

  World& world_;
  /// Null if the release's scores do not count devices.
  const ServedResources* served_ = nullptr;
  std::map<ResourceId, std::pair<Allocatable, Usage>> counted_;
};

}  // namespace koord::sim
