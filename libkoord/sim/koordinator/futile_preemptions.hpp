#pragma once

#include "sim/framework/world.hpp"

namespace koord::sim {

/// Koordinator's plugins may evict for a pod that then still fails, as when it is over its quota. Its victims come back
/// and are evicted again, for ever. So that a run ends, such a pod evicts no more until it has a new chance: the nodes
/// change, or a pod that it could not have evicted is deleted.
class FutilePreemptions : public SharedState {
 public:
  explicit FutilePreemptions(World& world) : world_(world) {}

  bool has_evicted_in_vain(PodId pod) const;

  void pod_failed(PodId pod, std::string_view cause, bool is_withdrawn) override;
  void pod_deleted(PodId pod) override;

 private:
  void read_new_evictions();

  World& world_;
  std::size_t evictions_read_ = 0;
  /// Those that have evicted since they last failed.
  std::set<PodId> preemptors_;
  /// With Cluster::node_changes() at the time.
  std::map<PodId, std::uint32_t> in_vain_;
};

}  // namespace koord::sim
