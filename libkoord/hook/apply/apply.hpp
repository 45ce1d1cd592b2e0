#pragma once

#include <functional>

#include "hook/apply/journal.hpp"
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
/// The same, to a journal that is only in memory.
void record(const TargetNode& target, const std::vector<Change>& changes, Journal& journal);
/// Records what a daemon had handed to the runtime just before it ended. While one runs, that is its own job.
void record_last_handovers(const TargetNode& target);

/// Goes by the journal as it is at the first call.
EarlierValue earlier_values(const TargetNode& target);

}  // namespace koord::hook
