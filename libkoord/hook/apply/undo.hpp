#pragma once

#include "hook/plan/plan.hpp"

namespace koord::hook {

/// Puts back what the journal holds, for the pod "namespace/name" or else for everything. If the journal cannot be
/// read, or no such pod is known, it throws before anything is changed. Beside a running daemon,
/// it pauses the pod first, and refuses to undo everything.
Plan undo(const TargetNode& target, const std::optional<std::string>& pod, bool is_dry_run);

}  // namespace koord::hook
