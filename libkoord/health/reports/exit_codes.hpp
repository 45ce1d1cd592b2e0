#pragma once

#include "base/error.hpp"
#include "health/model/fleet.hpp"

/// `fail_on` is the least status that makes the verdict bad: `warning` or `critical`. What is unknown does not, but it
/// keeps the verdict from being good.
namespace koord::health {

ExitCode exit_code_for(const Report& report, Status fail_on);
ExitCode exit_code_for(const Fleet& fleet, Status fail_on);

/// node-problem-detector's custom plugins exit with 0 for OK, 1 for a problem, and anything else for unknown.
constexpr int npd_exit_unknown = 2;
int npd_exit_of(ExitCode code);

}  // namespace koord::health
