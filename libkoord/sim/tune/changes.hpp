#pragma once

#include "sim/framework/config.hpp"
#include "sim/tune/reduction.hpp"

namespace koord::sim::tuning {

/// What `best` changes of the start, each in words.
std::vector<Tuning::Change> explain_changes(const Config& start, const SearchSpace& space, const BestFound& best);

}  // namespace koord::sim::tuning
