#pragma once

#include "sim/scenario/expectation.hpp"

namespace koord::sim {

/// Those of `like` that bear on the result, with another seed.
RunOptions with_seed(const RunOptions& like, std::uint64_t seed);

/// Runs and judges a scenario with one seed. It is called on several threads at once, and must give the same
/// properties in the same order for each seed.
using SeedTrial = std::function<std::vector<Verdict>(std::uint64_t seed)>;

/// Adds to the verdicts of `first_seed` those of the `seeds - 1` seeds after it, on all cores.
void add_seeds(std::vector<Verdict>& verdicts, std::uint64_t first_seed, std::size_t seeds, const SeedTrial& trial);

}  // namespace koord::sim
