#pragma once

#include "sim/framework/scheduler.hpp"
#include "sim/result/comparison.hpp"

namespace koord::sim {

/// What one run's plugins said of the two nodes that a pod has in two runs. It is far smaller than the whole record.
struct Testimony {
  struct OfNode {
    std::string refused_by, reason;
    /// Weighted, by plugin; empty if the node was not scored.
    std::map<std::string, std::int64_t> scores;
    bool was_looked_at = false;
  };

  OfNode from, to;
  /// The PostFilter plugin that made a victim of the pod.
  std::string evicted_by;

  /// Either node may be `no_node`.
  static Testimony of(const Outcome& outcome, NodeId from, NodeId to);
  void note_preemption(const Outcome& preemptor);
};

/// The plugins that are enabled, weighted or given args differently in two configurations.
std::set<std::string> plugins_that_differ(const Config& before, const Config& after);

/// Fills in the plugin and the reason for a pod that moves, fails or fits.
void lay_blame(PodChange& change, const Testimony& before, const Testimony& after,
               const std::set<std::string>& differing);

}  // namespace koord::sim
