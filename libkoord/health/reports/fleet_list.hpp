#pragma once

#include "base/output.hpp"
#include "health/model/fleet.hpp"

/// The nodes that need attention, or with `lists_all` every node, and how many have each status.
namespace koord::health {

void write_table(Output& out, const Fleet& fleet, bool lists_all);
void write_json(Output& out, const Fleet& fleet, bool lists_all);

}  // namespace koord::health
