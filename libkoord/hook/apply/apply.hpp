#pragma once

#include <functional>

#include "hook/apply/state_file.hpp"
#include "hook/plan/plan.hpp"

/// Changing the node so that it can be changed back. If the journal cannot be read or written, these throw before
/// anything is changed.
namespace koord::hook {

/// Carries out what `make_plan` returns. If that has changes, it is called again under the lock, so that the journal
/// gets the values that are really overwritten. While the journal is in memory, changes that would outlast it are
/// refused.
Plan apply(const TargetNode& target, const std::function<Plan()>& make_plan, WhenFull when_full = WhenFull::use_memory);

/// Adds to the journal what a runtime has written for us. A change's `intermediate` is another value that it may have
/// left.
void record(const TargetNode& target, const std::vector<Change>& changes);

}  // namespace koord::hook
