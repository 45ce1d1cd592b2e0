#pragma once

#include <functional>

#include "hook/plan.hpp"

/// Changing the node so that it can be changed back. If the journal cannot be read or written, these throw before
/// anything is changed.
namespace koord::hook {

/// Carries out what `make_plan` returns. If that has changes, it is called again under the lock, so that the journal
/// gets the values that are really overwritten.
Plan apply(const Machine& machine, const std::function<Plan()>& make_plan);

/// Adds to the journal what a runtime has written for us. A change's `via` is another value that it may have left.
void record(const Machine& machine, const std::vector<Change>& changes);

/// Puts back what the journal holds, for the pod "namespace/name" or, if that is empty, for everything.
Plan undo(const Machine& machine, const std::string& pod, bool is_dry_run);

}  // namespace koord::hook
