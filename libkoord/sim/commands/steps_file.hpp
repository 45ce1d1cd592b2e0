#pragma once

#include "sim/scenario/scenario.hpp"

namespace koord::sim {

/// Changes that are made together, and then run to rest.
struct Step {
  std::string name;
  /// The manifests to apply.
  std::vector<std::string> files;
  kube::Edits edits;
  Scenario scenario;
};

/// The file of --steps: see koordctl-steps(5).
std::vector<Step> read_steps(const std::string& file);

}  // namespace koord::sim
