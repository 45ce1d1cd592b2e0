#pragma once

#include "base/output.hpp"
#include "sim/framework/scheduler.hpp"

namespace koord::sim {

/// The short report for people. Long lists are grouped and cut.
void print_summary(Output& out, const Scheduler& run);
/// The same, with a line for every pending pod and every node.
void print_wide(Output& out, const Scheduler& run);

// Parts, for reports that build on a run.
/// "Placed 11 of 12 pending pods in a cluster of 6 nodes; 1 is not placed."
std::string headline_of(const Scheduler& run);
void print_unplaced(Output& out, const Scheduler& run);
void print_evictions(Output& out, const Scheduler& run, bool all = false);
void print_utilisation(Output& out, const Cluster& cluster);
void print_assumptions(Output& out, const Scheduler& run, bool all = false);

/// Pods that fail for the same reasons, whatever the number of nodes behind each.
struct FailureGroup {
  std::vector<const Outcome*> pods;
};
/// The largest first.
std::vector<FailureGroup> group_failures(const Scheduler& run);
/// "a, b, c and 4 more"
std::string some_of(std::span<const std::string> names, std::size_t shown = 3);

}  // namespace koord::sim
