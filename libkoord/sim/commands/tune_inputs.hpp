#pragma once

#include "sim/commands/tune_runs.hpp"

namespace koord::sim {

/// All that `tune` reads, ready for any number of runs.
struct TuneInputs {
  /// The inputs point to them.
  std::unique_ptr<TuneTerms> terms;
  Config start;
  /// They are the same objects if no file is given only for the report.
  tuning::TrialInputs searched, reported;

  const tuning::Goal& goal() const { return terms->goal; }

  static TuneInputs read(const CommonOptions& common, const TuneOptions& options);
};

}  // namespace koord::sim
