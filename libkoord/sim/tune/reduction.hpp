#pragma once

#include "sim/result/tuning.hpp"
#include "sim/tune/standing.hpp"

namespace koord::sim::tuning {

/// The best that a search found, which may be the start.
struct BestFound {
  Settings settings;
  /// By position in SearchSpace::parameters: the merit that is lost if that change alone is taken back.
  std::map<std::size_t, double> worth;
  Tuning::Search search;
};

/// Takes back each change that the gain does not need, and lowers the weights as far as it allows. It spends what is
/// left of the budget, on trials from `first_trial` on, which the search must not have used. `expected_gain` is what
/// the search has measured.
void reduce(const Problem& problem, Ledger& ledger, std::size_t first_trial, double expected_gain, BestFound& best);

}  // namespace koord::sim::tuning
