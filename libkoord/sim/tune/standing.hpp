#pragma once

#include "sim/tune/ledger.hpp"

namespace koord::sim::tuning {

/// What a search is for, beside its goal.
struct Problem {
  const SearchSpace& space;
  /// Set for the goals at which a configuration could win by leaving pods out.
  bool must_place_as_many = false;
};

/// How a configuration did on some trials. Of two on the same trials, the lesser is the better.
struct Standing {
  bool is_unusable = false;
  /// Each is a mean over the trials. The last two are against the start, and are 0 where it is no better.
  double distance_from_expectations = 0, more_unplaced = 0, loss_in_given_order = 0;
  /// Below 0 for a gain.
  double loss = 0;
  std::size_t changes = 0;

  auto operator<=>(const Standing&) const = default;
};

/// Both it and the start must be measured on those trials.
Standing standing_of(const Settings& settings, TrialRange trials, const Problem& problem, const Ledger& ledger);

}  // namespace koord::sim::tuning
