#pragma once

#include "hook/plan/plan.hpp"

namespace koord::hook {

/// Makes the changes in order, and sets each one's status. One that is refused does not stop the rest, and one that is
/// marked as refused beforehand is not tried. It keeps no journal: see apply(). Returns warnings.
Diagnostics carry_out(std::vector<Change>& changes, const TargetNode& target);

}  // namespace koord::hook
