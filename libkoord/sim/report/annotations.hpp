#pragma once

#include "doc/writer.hpp"
#include "sim/result/run_result.hpp"

namespace koord::sim {

/// A List of the pods that were pending, with the annotations that kube-scheduler-simulator gives them. It follows that
/// project's simulator/scheduler/plugin/wrappedplugin.go.
void write_annotated_pods(doc::Writer& out, const RunResult& run);

}  // namespace koord::sim
