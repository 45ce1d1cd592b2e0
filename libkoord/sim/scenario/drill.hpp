#pragma once

#include "sim/scenario/expectation.hpp"

namespace koord::sim {

/// What makes a loss fail. Any one of these does.
struct DrillRules {
  /// A pod is stranded, lost or evicted, or a drain never finishes.
  bool fails_on_harm = true;
  /// A workload stays at zero or below its budget, a pod is lost, or a drain never finishes.
  bool fails_on_outage = false;
  std::span<const Expectation> expectations;
  /// Those of the expectations before any loss. The losses' are added to them.
  std::vector<Verdict>* verdicts = nullptr;
  /// A loss that passes on tight room is tried with more seeds.
  bool doubts_luck = false;
};

/// The pods of manifests that do not run. Those that were pending in a dump are not among them.
PodList unplaced_release(const RunResult& run);

/// Tries the loss of each of the label's values in turn, on all cores, each time from where `base` came to rest. What
/// the trials note is added to `notes`.
Drill run_drill(Engine& base, const std::string& label, Loss loss, kube::Notes& notes, const DrillRules& rules = {});

}  // namespace koord::sim
