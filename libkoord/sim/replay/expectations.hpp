#pragma once

#include "sim/result/replay.hpp"
#include "sim/scenario/expectation.hpp"

namespace koord::sim {

/// A verdict for each expectation on the replay with this seed, and last, a catch-all for its other faults. The
/// expectations must be of Expectation::Span::replay.
std::vector<Verdict> judge(std::span<const Expectation> expectations, const ReplayResult& result, std::uint64_t seed);

}  // namespace koord::sim
