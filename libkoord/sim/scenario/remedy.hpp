#pragma once

#include "sim/framework/scheduler.hpp"

namespace koord::sim {

/// A node that nearly takes a pod, and all that stands in the way.
struct Remedy {
  struct Need {
    std::string_view plugin;
    std::string text;  // "needs 300m more cpu"
  };

  NodeId node;
  std::vector<Need> needs;

  std::string text() const;
};

/// The nearest nodes first, as the cluster is now. None for a pod that fails whatever the node, nor for one that some
/// node's filters pass, as when its gang was refused.
std::vector<Remedy> remedies_for(PodId pod, Scheduler& run, std::size_t most = 3);

}  // namespace koord::sim
