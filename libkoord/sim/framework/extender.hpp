#pragma once

#include <tl/expected.hpp>

#include "sim/framework/config.hpp"

namespace koord::sim {

class World;

/// The pods that preemption would evict from one node, the most important first.
struct Candidate {
  NodeId node = no_node;
  std::vector<PodId> victims;
  std::int64_t budget_violations = 0;
};

/// One HTTP extender's verbs, as in pkg/scheduler/extender.go. The framework decides when to call them, and what a
/// failure means. An error is kube-scheduler's text for it. A verb may report a gap in the world's notes, and so throw.
/// Runs on several threads may share one.
class Extender {
 public:
  template <typename T>
  using Reply = tl::expected<T, std::string>;

  struct Filtered {
    std::vector<NodeId> passed;
    std::vector<std::pair<NodeId, Status>> failed;
    /// The nodes that passed came back as objects, not as names.
    bool as_objects = false;
  };

  explicit Extender(ExtenderConfig config) : config(std::move(config)) {}
  virtual ~Extender() = default;

  /// Which of the feasible `nodes` the pod may have. A node that is in neither list is dropped without a reason.
  virtual Reply<Filtered> filter(World& world, Attempt& attempt, std::span<const NodeId> nodes) = 0;
  /// Scores out of 10, before the extender's weight. A node may be left out, or come several times.
  virtual Reply<std::vector<std::pair<NodeId, std::int64_t>>> prioritize(World& world, Attempt& attempt,
                                                                         std::span<const NodeId> nodes) = 0;
  /// The candidates for preemption that the extender accepts, each with the victims that it wants.
  virtual Reply<std::vector<Candidate>> preempt(World& world, Attempt& attempt,
                                                const std::vector<Candidate>& candidates) = 0;

  const ExtenderConfig config;
};

using Extenders = std::vector<std::shared_ptr<Extender>>;

}  // namespace koord::sim
