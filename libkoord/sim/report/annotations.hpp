#pragma once

#include "doc/writer.hpp"
#include "sim/framework/scheduler.hpp"

namespace koord::sim {

/// Adds `items` to an open object: the pods that were pending, annotated as kube-scheduler-simulator annotates them.
/// The pods must have been explained, and the input loaded with its documents.
void write_annotated_pods(doc::Writer& out, const Scheduler& run);

}  // namespace koord::sim
