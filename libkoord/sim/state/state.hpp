#pragma once

#include "doc/writer.hpp"
#include "sim/framework/scheduler.hpp"

namespace koord::sim {

/// The cluster as the run left it, as a List that a later -f takes. The input must have kept its documents.
void write_state(doc::Writer& out, const Scheduler& run);

}  // namespace koord::sim
