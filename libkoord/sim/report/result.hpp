#pragma once

#include "doc/field.hpp"
#include "doc/writer.hpp"
#include "sim/framework/scheduler.hpp"

namespace koord::sim {

/// Adds the members of `simulate`'s result to an open object: summary, pods, resources, events and notes.
void write_result(doc::Writer& out, const Scheduler& run);
/// One entry of `pods`.
void write_outcome(doc::Writer& out, const Outcome& outcome, const Scheduler& run);

/// From an earlier result, the node of each pod, as TieBreak wants it. Pods and nodes that are gone are passed over.
std::vector<NodeId> read_preferences(const doc::Field& result, const Catalog& catalog);

}  // namespace koord::sim
