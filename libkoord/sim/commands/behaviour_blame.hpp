#pragma once

#include "sim/commands/input.hpp"
#include "sim/scenario/diff.hpp"

namespace koord::sim {

/// Names the behaviour behind each change between two releases, and lists those that differ. `input` is the first
/// side's before it was settled, with the scenario that was run, and `later` is the second side's release.
///
/// It goes from the one release to the other a behaviour at a time, and runs the cluster after each.
void blame_behaviours(Diff& diff, const Input& input, const kube::Release& later, const CommonOptions& options);

}  // namespace koord::sim
