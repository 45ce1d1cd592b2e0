#pragma once

#include "health/checks/check.hpp"

/// An `include` that names what is not there must not pass for health. These add an `unknown` reading for it.
namespace koord::health {

/// For each path without wildcards that is no mount point.
void report_missing_mounts(NodeView& node, const Filter& filter, Readings& readings);

/// If the filter lets no process's name through.
void report_missing_processes(NodeView& node, const Filter& filter, Readings& readings);

}  // namespace koord::health
