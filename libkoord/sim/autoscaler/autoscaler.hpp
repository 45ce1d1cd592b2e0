#pragma once

#include <unordered_set>

#include "sim/autoscaler/expanders.hpp"
#include "sim/result/pools.hpp"

namespace koord::sim {

/// Thrown when a pool needs more planned nodes than the input has. The question must be asked again with that many.
struct SparesRanOut : std::exception {
  SparesRanOut(std::size_t pool, std::size_t spares) : pool(pool), spares(spares) {}
  const char* what() const noexcept override { return "a node pool has run out of planned nodes"; }

  std::size_t pool, spares;
};

/// cluster-autoscaler's scale-up: for the pods that the scheduler cannot place, it chooses nodes to add. A copy goes on
/// from the same state. The rules are those of core/scaleup/orchestrator/orchestrator.go in release 1.34.
class Autoscaler {
 public:
  /// There must be at least one group. They, the catalog and the config must outlive it.
  Autoscaler(std::span<const PoolGroup> groups, const Catalog& catalog, const Config& config);

  /// These planned nodes cannot come up, as when their zone is down. Others among them are ignored.
  void rule_out(std::span<const NodeId> nodes);
  /// Whether any of the pods is one that the last loop has not already declined to help.
  bool has_news(std::span<const PodId> unschedulable) const;
  /// One loop. Returns the nodes to add, which may be none, and takes them to be added. `seed` decides a tie.
  /// The `upcoming` nodes were asked for earlier, and have not joined yet.
  std::vector<NodeId> scale_up(World& world, std::vector<PodId> unschedulable, std::uint64_t seed,
                               std::span<const NodeId> upcoming = {});
  /// A node that it added to this pool is gone, so its name is free for the next.
  void take_back(std::size_t pool, NodeId node) { unused_[pool].insert(unused_[pool].begin(), node); }

  /// What it has added to one pool, and for which pods.
  struct Growth {
    std::vector<NodeId> nodes;
    std::vector<PodId> pods;
  };
  const Growth& growth_of(std::size_t pool) const { return growth_[pool]; }
  /// After a loop that added nothing: the pods that it was given, and why no pool grew for them.
  const std::vector<UnhelpedPods>& unhelped() const { return unhelped_; }

 private:
  /// What a new node of one pool makes of each group of pods.
  struct Fit {
    /// By group. Empty for one that fits.
    std::vector<std::string> refusals;
    /// Why the pool cannot grow, or empty.
    std::string obstacle;
  };

  std::span<const NodeId> unused_spares(std::size_t pool) const;
  std::size_t room_in(std::size_t pool, const Cluster& cluster) const;
  std::size_t room_in_all(const Cluster& cluster) const;
  Fit try_pool(std::size_t pool, std::span<const PodGroup> pod_groups, const Sandbox& as_it_is) const;
  std::optional<ScaleUpOption> option_for(std::size_t pool, std::span<const Fit> fits,
                                          std::span<const PodGroup> pod_groups, const Sandbox& as_it_is) const;
  ScaleUpOption choose(std::vector<ScaleUpOption> options, World& world, std::uint64_t seed) const;
  std::vector<NodeId> grow(const ScaleUpOption& option, const Cluster& cluster);
  void decline(std::span<const PodId> pods, std::vector<std::string> reasons);
  void decline_for_all_pools(std::span<const PodId> pods, const std::string& reason);

  std::span<const PoolGroup> groups_;
  const Catalog* catalog_;
  const Config* config_;
  const kube::NodePools* file_;
  /// By pool.
  std::vector<Growth> growth_;
  std::vector<std::vector<NodeId>> unused_;
  NodeSet ruled_out_;
  std::vector<UnhelpedPods> unhelped_;
  /// Positions in `unhelped_`, by their reasons.
  std::map<std::vector<std::string>, std::size_t> unhelped_positions_;
  std::unordered_set<PodId> declined_;
};

}  // namespace koord::sim
