#pragma once

#include "doc/writer.hpp"
#include "sim/framework/scheduler.hpp"

namespace koord::sim {

/// Adds `items` to an open object: the cluster after a run, as objects that a later run takes for a dump.
/// The input must have been loaded with its documents.
void write_state(doc::Writer& out, const Scheduler& run);

}  // namespace koord::sim
