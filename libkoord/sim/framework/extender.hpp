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

/// One HTTP extender's verbs. The framework decides when to call them, and what a failure means. An error is
/// kube-scheduler's text for it. Runs on several threads may share one.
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

  virtual Reply<Filtered> filter(const World& world, Attempt& attempt, std::span<const NodeId> nodes) = 0;
  virtual Reply<std::vector<std::pair<NodeId, std::int64_t>>> prioritize(const World& world, Attempt& attempt,
                                                                         std::span<const NodeId> nodes) = 0;
  virtual Reply<std::vector<Candidate>> preempt(const World& world, Attempt& attempt,
                                                const std::vector<Candidate>& candidates) = 0;

  const ExtenderConfig config;
};

using Extenders = std::vector<std::shared_ptr<Extender>>;

}  // namespace koord::sim
