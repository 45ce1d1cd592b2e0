#pragma once

#include <unordered_map>

#include "sim/framework/world.hpp"
#include "sim/koordinator/node_gpus.hpp"

namespace koord::sim {

/// A pod's part of one card.
struct GpuShare {
  /// In NodeGpus::cards.
  std::size_t position;
  GpuAmounts amounts;
};

/// Which pods have how much of which cards: those of the input by their annotations, and those that this run has
/// placed.
class GpuLedger : public SharedState {
 public:
  explicit GpuLedger(World& world);
  std::unique_ptr<SharedState> carry_to(World&) const override { return std::make_unique<GpuLedger>(*this); }

  /// By position.
  std::span<const GpuAmounts> free_on(NodeId node) const { return free_[node]; }
  void give(PodId pod, NodeId node, std::vector<GpuShare> shares);
  // For a trial: the pod keeps its shares, if it has any.
  void count_as_used(PodId pod, NodeId node) { count(pod, node, +1); }
  void count_as_free(PodId pod, NodeId node) { count(pod, node, -1); }
  void pod_removed(PodId pod, NodeId node) override;
  /// The value of the pod's device-allocated annotation; empty if it has no share.
  std::string annotation_of(PodId pod, NodeId node) const;

 private:
  void count(PodId pod, NodeId node, int sign);
  const GpuTable& table_;
  std::unordered_map<PodId, std::vector<GpuShare>> shares_;
  /// By node and position. Annotations may claim any amount, so the sums are wide.
  std::vector<std::vector<std::array<__int128, 3>>> used_;
  std::vector<std::vector<GpuAmounts>> free_;
};

}  // namespace koord::sim
