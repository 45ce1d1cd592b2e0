#include "sim/scenario/seeds.hpp"

#include "base/parallel.hpp"

namespace koord::sim {

RunOptions with_seed(const RunOptions& like, std::uint64_t seed) {
  return {.arrival = like.arrival, .ties = {seed}, .extenders = like.extenders};
}

void add_seeds(std::vector<Verdict>& verdicts, std::uint64_t first_seed, std::size_t seeds, const SeedTrial& trial) {
  std::vector<std::vector<Verdict>> later_seeds(seeds - 1);
  in_parallel(later_seeds.size(), [&](std::size_t at) { later_seeds[at] = trial(first_seed + at + 1); });
  for (const std::vector<Verdict>& later : later_seeds) {
    for (std::size_t at = 0; at < verdicts.size(); ++at) {
      ++verdicts[at].runs;
      if (later[at].holds()) continue;
      if (verdicts[at].holds()) verdicts[at].finding = later[at].finding;
      verdicts[at].failed_seeds.push_back(later[at].failed_seeds.front());
    }
  }
}

}  // namespace koord::sim
