#include "sim/tune/standing.hpp"

namespace koord::sim::tuning {

Standing standing_of(const Settings& settings, TrialRange trials, const Problem& problem, const Ledger& ledger) {
  if (!ledger.is_modelled(settings)) return {.is_unusable = true};
  double distance = 0, more_unplaced = 0, loss_in_given_order = 0, loss = 0;
  for (std::size_t trial = trials.first; trial < trials.end(); ++trial) {
    const Measurement& own = *ledger.find(settings, trial);
    const Measurement& start = *ledger.find(problem.space.start, trial);
    distance += own.distance_from_expectations();
    more_unplaced += static_cast<double>(own.unplaced) - static_cast<double>(start.unplaced);
    loss += start.merit - own.merit;
    if (!own.is_shuffled) loss_in_given_order += start.merit - own.merit;
  }
  const auto count = static_cast<double>(trials.count);
  return {.distance_from_expectations = distance / count,
          .more_unplaced = problem.must_place_as_many ? std::max(0.0, more_unplaced / count) : 0,
          .loss_in_given_order = std::max(0.0, loss_in_given_order / count),
          .loss = loss / count,
          .changes = problem.space.changes_in(settings).size()};
}

}  // namespace koord::sim::tuning
