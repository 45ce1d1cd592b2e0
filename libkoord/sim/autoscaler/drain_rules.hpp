#pragma once

#include "kube/pools/node_pools.hpp"
#include "sim/framework/world.hpp"

namespace koord::sim {

/// What cluster-autoscaler makes of each pod of a node that it would remove. The rules, and their order, are those of
/// simulator/drainability/rules in release 1.34.
class DrainRules {
 public:
  struct Block {
    /// The autoscaler's name for it.
    std::string_view reason;
    std::string why, remedy;
  };

  /// Budgets allow what they do in `world` as it is now. `now` is in seconds since 1970. Guesses go to `notes`.
  DrainRules(const World& world, const kube::NodePools& settings, std::int64_t now, kube::Notes& notes);

  /// It neither counts towards its node's utilization nor holds the node.
  bool is_ignored(PodId pod) const;
  bool is_expendable(PodId pod) const { return catalog_.class_of(pod).priority < settings_.expendable_below; }
  bool is_daemon(PodId pod) const;
  bool needs_a_new_place(PodId pod) const;
  std::optional<Block> block_by(PodId pod) const;

  /// By position among the inventory's budgets.
  const std::vector<std::int64_t>& disruptions_allowed() const { return allowed_; }

 private:
  bool lacks_its_controller(const kube::Pod& pod) const;
  std::optional<Block> block_by_owner(const kube::Pod& pod) const;
  std::optional<Block> block_by_budget(PodId pod) const;

  const Catalog& catalog_;
  const kube::NodePools& settings_;
  std::int64_t now_;
  kube::Notes& notes_;
  std::vector<std::int64_t> allowed_;
};

}  // namespace koord::sim
