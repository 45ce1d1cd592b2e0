#pragma once

#include "sim/tune/reduction.hpp"

namespace koord::sim::tuning {

/// Spends the ledger's budget. If the ledger is stopped, it returns the best so far. What it tries depends on the seed,
/// on the measurements and on the budget, and never on the number of threads. `on_leader` hears of each round's gain.
BestFound search(const Problem& problem, Ledger& ledger, std::uint64_t seed,
                 const std::function<void(double)>& on_leader);

}  // namespace koord::sim::tuning
