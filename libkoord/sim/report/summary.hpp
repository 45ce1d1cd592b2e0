#pragma once

#include "base/output.hpp"
#include "sim/framework/scheduler.hpp"

namespace koord::sim {

/// "Placed 11 of 12 pending pods in a cluster of 6 nodes."
std::string headline_of(const Scheduler& run);
/// Grouped and cut short, each group with its nearest node.
void print_unplaced(Output& out, Scheduler& run);
void print_every_pod_and_node(Output& out, const Scheduler& run);

/// Where one workload's pods went.
struct Landing {
  std::string title;
  std::size_t pods = 0;
  std::set<std::string_view> nodes;
};
/// In the input's order, or if there are many, the largest first.
std::vector<Landing> group_landings(const Scheduler& run);

/// Pods that fail for the same reasons, whatever the number of nodes behind each.
struct FailureGroup {
  std::vector<const Outcome*> pods;
};
/// The largest first.
std::vector<FailureGroup> group_failures(const Scheduler& run);

}  // namespace koord::sim
