#pragma once

#include "sim/framework/node_scan.hpp"

namespace koord::sim {

/// The part of an attempt that picks a node: PreFilter to Score, with extenders, or PostFilter if no node fits.
class SchedulingCycle {
 public:
  struct Choice {
    NodeId node = no_node;
    /// Without a node: a rejection or an error, with the pod's message.
    Status status;
    /// A PostFilter plugin has made room, so the pod should be tried again.
    bool made_room = false;
  };

  explicit SchedulingCycle(const Catalog& catalog) : totals_(catalog) {}

  Choice choose(Handle& handle, Attempt& attempt);

 private:
  Status find_feasible(Handle& handle, Attempt& attempt);
  bool nominated_node_fits(Handle& handle, Attempt& attempt, NodeId node);
  Status run_extender_filters(Handle& handle, Attempt& attempt);
  void add_extender_scores(Handle& handle, Attempt& attempt);
  Choice pick_best(Handle& handle, Attempt& attempt);
  Choice give_up(Handle& handle, Attempt& attempt);

  NodeScan scan_;
  Diagnosis diagnosis_;
  NodeSample feasible_, best_;
  Scores totals_;
};

}  // namespace koord::sim
