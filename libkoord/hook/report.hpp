#pragma once

#include "base/output.hpp"
#include "hook/plan.hpp"

namespace koord::hook {

/// The changes as a diff for each cgroup, and a last line that counts them. Notes are not included.
void write_plan_table(Output& out, const Plan& plan, const Machine& machine);
void write_plan_json(Output& out, const Plan& plan, const Machine& machine);

/// One line for a log.
std::string change_text(const Change& change, const Machine& machine);

}  // namespace koord::hook
