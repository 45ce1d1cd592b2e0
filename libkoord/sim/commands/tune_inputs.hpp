#pragma once

#include "sim/commands/input.hpp"
#include "sim/tune/goal.hpp"
#include "sim/tune/trials.hpp"

namespace koord::sim {

/// All that `tune` reads, ready for any number of runs.
struct TuneInputs {
  /// The inputs point to it.
  std::unique_ptr<tuning::Goal> goal;
  Config start;
  /// They are the same objects if no file is given only for the report.
  tuning::TrialInputs searched, reported;

  static TuneInputs read(const CommonOptions& common, const TuneOptions& options);
};

}  // namespace koord::sim
