#pragma once

#include "kube/controllers/edits.hpp"
#include "sim/engine/engine.hpp"

namespace koord::sim {

/// What happens to a cluster's nodes and running pods at the start of a run.
struct Scenario {
  /// Selectors or names of the nodes that are lost, and what becomes of those.
  std::vector<kube::Edits::Text> drained;
  Loss loss = Loss::cordoned;
  /// The names of Nodes that are deleted.
  std::vector<std::string> deleted_nodes;
  /// Running pods are taken off their nodes and placed again.
  bool afresh = false;
};

/// The nodes that these names or selectors stand for, in the order of the scheduler's scan.
std::vector<NodeId> nodes_named(std::span<const std::string> names, const Catalog& catalog);
std::vector<NodeId> nodes_selected(std::span<const kube::Edits::Text> selectors, const Catalog& catalog);

/// An engine in which the scenario's events have happened. Nothing is scheduled until its run().
std::unique_ptr<Engine> start_run(const SettledInput& input, const Config& config, RunOptions options,
                                  const Scenario& scenario);

}  // namespace koord::sim
