#include <fmt/core.h>

#include <set>

#include "base/text.hpp"
#include "kube/controllers/controllers.hpp"

namespace koord::kube {
namespace {

struct Census {
  std::int64_t healthy = 0;
  /// The sum of the controllers' replicas. A bare pod adds nothing, and one whose controller is not in the input, one.
  std::int64_t expected = 0;
  /// A DaemonSet or a Job has no number of replicas, and the disruption controller gives up on meeting one.
  bool is_countable = true;
};

Census count_pods(const DisruptionBudget& budget, const std::vector<const Pod*>& pods, const Inventory& inventory) {
  Census census;
  std::set<const Workload*> controllers;
  for (const Pod* pod : pods) {
    if (!budget.selector.matches(pod->meta.labels)) continue;
    census.healthy += !pod->node_name.empty() && pod->ready && !pod->meta.terminating && !pod->finished;
    const Owner& owner = pod->meta.controller;
    if (!owner) continue;
    if (owner.api_version == "batch/v1" || (owner.api_version == "apps/v1" && owner.kind == "DaemonSet")) {
      census.is_countable = false;
    } else if (const Workload* controller = inventory.top_controller_of(pod->meta); controller == nullptr) {
      census.expected += !pod->finished;
    } else if (controllers.insert(controller).second) {
      census.expected += controller->replicas;
    }
  }
  return census;
}

/// Why the budget allows nothing however many pods are healthy, if that is so.
std::string_view obstacle_to(const DisruptionBudget& budget, const Census& census) {
  if (budget.min_available && !budget.min_available->is_percent) return {};
  if (!budget.min_available && !budget.max_unavailable) return "it has neither minAvailable nor maxUnavailable";
  if (!census.is_countable) return "only a number in minAvailable works for the pods of a DaemonSet or a Job";
  return census.expected == 0 ? "none of its pods has a controller with replicas" : "";
}

void compute_budget(DisruptionBudget& budget, const Census& census, Notes& notes) {
  const std::string start = fmt::format("PodDisruptionBudget {} has no status, so it is computed", budget.meta.key());
  if (const std::string_view obstacle = obstacle_to(budget, census); !obstacle.empty()) {
    budget.allowed = 0;
    return notes.assume("budget-computed", fmt::format("{}: it allows 0 disruptions, as {}", start, obstacle));
  }
  budget.desired_healthy =
      budget.min_available
          ? budget.min_available->rounded_up(census.expected)
          : std::max<std::int64_t>(0, census.expected - budget.max_unavailable->rounded_up(census.expected));
  notes.assume(
      "budget-computed",
      fmt::format("{}: it wants {}, and allows {} at the start", start, counted(budget.desired_healthy, "healthy pod"),
                  counted(std::max<std::int64_t>(0, census.healthy - budget.desired_healthy), "disruption")));
}

}  // namespace

void compute_budgets(Inventory& inventory) {
  std::map<std::string_view, std::vector<const Pod*>> pods_by_namespace;
  for (DisruptionBudget& budget : inventory.budgets) {
    if (budget.allowed) continue;
    if (pods_by_namespace.empty()) {
      for (const Pod& pod : inventory.pods) pods_by_namespace[pod.meta.ns].push_back(&pod);
    }
    compute_budget(budget, count_pods(budget, pods_by_namespace[budget.meta.ns], inventory), inventory.notes);
  }
}

}  // namespace koord::kube
