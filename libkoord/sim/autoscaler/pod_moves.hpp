#pragma once

#include "sim/autoscaler/drain_rules.hpp"
#include "sim/autoscaler/sandbox.hpp"

namespace koord::sim {

/// Tries whether the pods of a node fit elsewhere, as simulator/cluster.go of cluster-autoscaler does.
class PodMoves {
 public:
  /// Puts a pod on some node of the sandbox, and returns whether it could.
  using Place = std::function<bool(PodId, Sandbox&)>;

  /// The pod that found no place, and why.
  struct Stranded {
    PodId pod;
    std::string message;
  };

  enum class Afterwards { put_back, keep_if_all_fit };

  /// It starts from `world` without its expendable pods, and with the `pending` ones where they fit.
  PodMoves(const World& world, const Config& config, const DrainRules& rules, std::vector<PodId> pending);

  /// It is valid until the next try_without().
  const Cluster& cluster() const { return sandbox_->cluster(); }
  /// Takes the node away, and places its pods, the largest first.
  std::optional<Stranded> try_without(NodeId node, const Place& place, Afterwards afterwards);

 private:
  const DrainRules& rules_;
  std::unique_ptr<Sandbox> sandbox_;
};

}  // namespace koord::sim
