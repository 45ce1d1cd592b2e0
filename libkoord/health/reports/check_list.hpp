#pragma once

#include "base/output.hpp"
#include "health/checks/config.hpp"

/// The checks that a config turns on, with their thresholds.
namespace koord::health {

void write_table(Output& out, const Config& config);
void write_json(Output& out, const Config& config);

}  // namespace koord::health
