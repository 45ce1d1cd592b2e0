#pragma once

#include "base/output.hpp"
#include "doc/writer.hpp"
#include "sim/framework/scheduler.hpp"

namespace koord::sim {

/// The attempt that says most about a pod: the last, or if that only took the node that preemption had cleared, the one
/// before it. Null if the pod was not explained or never tried.
const AttemptRecord* telling_attempt(const Outcome& outcome);

/// What the filters said of one node.
struct NodeVerdict {
  NodeId node;
  std::string_view plugin;  // empty if it passed
  Status status;
};
/// For each node that was scanned or refused, by name.
std::vector<NodeVerdict> verdicts_of(const AttemptRecord& record, const Catalog& catalog);

/// Positions in `record.scored`: the chosen node, then the others by falling total.
std::vector<std::size_t> ranked_nodes(const AttemptRecord& record, const Catalog& catalog);

/// kube-scheduler's message without what DynamicResources' PostFilter adds, which says nothing about the pod.
std::string readable_message(std::string message);

/// Adds `scores`, `filters` and the rest to the pod's open object.
void write_explanation(doc::Writer& out, const Outcome& outcome, const Catalog& catalog);
void print_explanation(Output& out, const Outcome& outcome, const Scheduler& run);

}  // namespace koord::sim
