#include <fmt/core.h>

#include <set>

#include "base/text.hpp"
#include "kube/controllers.hpp"

namespace koord::kube {
namespace {

struct Census {
  std::int64_t healthy = 0;
  /// The sum of the controllers' replicas; a pod without such a controller stands for itself.
  std::int64_t expected = 0;
};

Census count_pods(const DisruptionBudget& budget, const std::vector<const Pod*>& pods, const Inventory& inventory) {
  Census census;
  std::set<const Workload*> controllers;
  for (const Pod* pod : pods) {
    if (!budget.selector.matches(pod->meta.labels)) continue;
    census.healthy += !pod->node_name.empty() && pod->ready && !pod->meta.terminating;
    const Workload* controller = inventory.top_controller_of(pod->meta);
    if (controller == nullptr || controller->kind >= Workload::Kind::daemon_set) {
      ++census.expected;
    } else if (controllers.insert(controller).second) {
      census.expected += controller->replicas;
    }
  }
  return census;
}

}  // namespace

void compute_budgets(Inventory& inventory) {
  std::map<std::string_view, std::vector<const Pod*>> pods_by_namespace;
  for (DisruptionBudget& budget : inventory.budgets) {
    if (budget.allowed) continue;
    if (pods_by_namespace.empty()) {
      for (const Pod& pod : inventory.pods) {
        if (!pod.finished) pods_by_namespace[pod.meta.space].push_back(&pod);
      }
    }
    const Census census = count_pods(budget, pods_by_namespace[budget.meta.space], inventory);
    if (budget.max_unavailable) {
      budget.desired_healthy =
          std::max<std::int64_t>(0, census.expected - budget.max_unavailable->rounded_up(census.expected));
    } else if (budget.min_available) {
      budget.desired_healthy = budget.min_available->rounded_up(census.expected);
    }
    inventory.notes.assume(
        fmt::format("PodDisruptionBudget {} has no status, so it is computed: it wants {}, and allows {} at the start",
                    budget.meta.key(), counted(budget.desired_healthy, "healthy pod"),
                    counted(std::max<std::int64_t>(0, census.healthy - budget.desired_healthy), "disruption")));
  }
}

}  // namespace koord::kube
