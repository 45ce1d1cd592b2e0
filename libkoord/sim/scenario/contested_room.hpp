#pragma once

#include "sim/engine/engine.hpp"
#include "sim/scenario/contested_devices.hpp"

namespace koord::sim {

/// The node that a run bound the pod to, even if it has ended since. Or `no_node`.
NodeId node_given_to(PodId pod, const Engine& engine);

/// The resources that were free at the start of a run, and the demands of the pods that then competed for them.
class ContestedRoom {
 public:
  /// `pods` are all that the run tried to place.
  ContestedRoom(const Engine& engine, const Cluster& start, std::span<const PodId> pods);

  /// The most that any of the pods wants of each resource.
  Amounts largest_request() const { return largest_; }
  /// Whether `needed` of these nodes would have room for a pod, wherever the other pods went before it.
  bool is_ample(std::span<const NodeId> nodes, Amounts wants, std::size_t needed);
  /// The same for a pod that claims devices too.
  bool is_ample(std::span<const NodeId> nodes, Amounts wants, const DeviceMargin& devices, std::size_t needed);

 private:
  struct Resource {
    std::vector<double> free, taken;  // by NodeId
    double total = 0, most_taken = 0;
    /// At N, the sum of the N + 1 largest requests. Empty until it is needed.
    std::vector<double> largest_sums;
  };

  bool cannot_fill_up(NodeId node, Amounts wants) const;
  std::size_t pods_to_fill(NodeId node, Amounts wants);
  const std::vector<double>& largest_sums(ResourceId id);

  const Catalog& catalog_;
  std::span<const PodId> pods_;
  std::vector<Resource> resources_;  // by ResourceId
  std::vector<Amount> largest_;
};

}  // namespace koord::sim
