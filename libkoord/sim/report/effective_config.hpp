#pragma once

#include "base/output.hpp"
#include "doc/writer.hpp"
#include "sim/config/config.hpp"

namespace koord::sim {

/// The plugins that run at each extension point of each profile, in order.
void print_effective_config(Output& out, const Config& config);
/// The same, as members of an open object.
void write_effective_config(doc::Writer& out, const Config& config);
/// A whole KubeSchedulerConfiguration that decides the same in kube-scheduler-simulator, where each plugin is XWrapped.
void write_wrapped_config(doc::Writer& out, const Config& config);

}  // namespace koord::sim
