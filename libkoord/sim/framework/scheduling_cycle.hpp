#pragma once

#include "sim/framework/fit_message.hpp"
#include "sim/framework/node_scan.hpp"

namespace koord::sim {

/// The part of an attempt that picks a node: PreFilter to Score, with extenders, or PostFilter if no node fits.
/// Follows schedulePod in pkg/scheduler/schedule_one.go.
class SchedulingCycle {
 public:
  struct Choice {
    NodeId node = no_node;
    /// Without a node: a rejection or an error, with the pod's message.
    Status status;
    /// A PostFilter plugin has made room, so the pod should be tried again.
    bool made_room = false;
    MessageParts parts;
  };

  explicit SchedulingCycle(const Catalog& catalog) : totals_(catalog) {}

  /// It places nothing, but a PostFilter plugin may evict pods and change nominations.
  Choice choose(Handle& handle, Attempt& attempt);
  /// How many nodes the last choice was among.
  std::uint32_t feasible_count() const { return feasible_.size(); }
  /// After a choice that found no node.
  const Diagnosis& diagnosis() const { return diagnosis_; }

 private:
  Status find_feasible(Handle& handle, Attempt& attempt);
  void reject_nodes_outside(const NodeSet& limit, std::span<const std::string_view> limited_by, World& world);
  bool nominated_node_fits(Handle& handle, Attempt& attempt, NodeId node);
  Status run_extender_filters(Handle& handle, Attempt& attempt);
  void add_extender_scores(Handle& handle, Attempt& attempt);
  Choice pick_best(Handle& handle, Attempt& attempt);
  Choice give_up(Handle& handle, Attempt& attempt);

  NodeScan scan_;
  Diagnosis diagnosis_;
  /// What the nodes that PreFilter last excluded were rejected with.
  std::string_view excluded_reason_;
  NodeSample feasible_, best_;
  Scores totals_;
};

}  // namespace koord::sim
