#pragma once

#include "sim/commands/replay_input.hpp"
#include "sim/tune/goal.hpp"
#include "sim/tune/trials.hpp"

namespace koord::sim {

/// What all the inputs of one search have in common.
struct TuneTerms {
  tuning::Goal goal;
  std::vector<Expectation> expectations;
  CommonOptions options;
};

/// Its runs are replays if the goal has a clock, and otherwise plain runs. The terms must outlive it.
std::shared_ptr<tuning::TrialInput> trial_input(std::string name, Input input, Trace trace, const TuneTerms& terms);

}  // namespace koord::sim
