#pragma once

#include "kube/api/inventory.hpp"

namespace koord::kube {

/// What a question does besides placing the pending pods. Each makes more kinds bear on its answer.
struct QuestionScope {
  /// Running pods are placed again, as in a drain, a drill or --afresh.
  bool moves_running_pods = false;
  /// Pods are evicted, so budgets count.
  bool evicts = false;
  bool adds_nodes = false;
  bool runs_koordinator = false;
};

/// Raises a gap for each kind that inventory.coverage lacks, if the answer depends on it.
/// Call it once the workloads' pods are made, and before they are admitted.
void check_skipped_kinds(Inventory& inventory, const QuestionScope& scope = {});

}  // namespace koord::kube
