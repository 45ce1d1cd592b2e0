#pragma once

#include "sim/tune/standing.hpp"
#include "sim/tune/trials.hpp"

/// The report's runs: the start and the tuned settings on trials that the search never saw. The ledger must have the
/// first `count` trials of the plan, for both.
namespace koord::sim::tuning {

/// Fills in the figures of `result`, and its outcome.
void compare_with_start(const Problem& problem, const Settings& tuned, const Ledger& ledger, const TrialPlan& plan,
                        std::size_t count, Tuning& result);

/// Those of the expectations, over all the runs with these settings.
std::vector<Verdict> verdicts_of(const Settings& settings, const Ledger& ledger, const TrialPlan& plan,
                                 std::size_t count);

}  // namespace koord::sim::tuning
