#pragma once

#include "base/output.hpp"
#include "doc/writer.hpp"
#include "hook/plan/plan.hpp"

namespace koord::hook {

/// The changes pod by pod, and a last line that counts them. Diagnostics are not included. `shows_paths` adds each
/// file, with the kernel's own values.
void write_plan_table(Output& out, const Plan& plan, const TargetNode& target, bool shows_paths);
void write_plan_json(Output& out, const Plan& plan, const TargetNode& target);

/// Only the variables, mounts and devices, under a heading. Nothing if there are none.
void write_creation_table(Output& out, const Plan& plan);
/// Those and the diagnostics, as members of the open object.
void write_creation_and_notes(doc::Writer& json, const Plan& plan);

/// Logs the diagnostics, and the writes that were refused.
void log_diagnostics(const Plan& plan, const TargetNode& target);

/// One line for a log.
std::string change_text(const Change& change, const TargetNode& target);

}  // namespace koord::hook
