#pragma once

#include "base/output.hpp"
#include "hook/plan/plan.hpp"

namespace koord::hook {

/// The changes as a diff for each cgroup, and a last line that counts them. Diagnostics are not included.
void write_plan_table(Output& out, const Plan& plan, const TargetNode& target);
void write_plan_json(Output& out, const Plan& plan, const TargetNode& target);

/// Logs the diagnostics, and the writes that were refused.
void log_diagnostics(const Plan& plan, const TargetNode& target);

/// One line for a log.
std::string change_text(const Change& change, const TargetNode& target);

}  // namespace koord::hook
