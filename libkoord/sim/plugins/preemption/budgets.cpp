#include "sim/plugins/preemption/budgets.hpp"

#include "sim/cluster/limits.hpp"

namespace koord::sim {

Budgets::Budgets(const Catalog& catalog) {
  std::size_t matches = 0;
  for (const kube::DisruptionBudget& budget : catalog.inventory().budgets) {
    const ClassSet& classes = catalog.derived<PodIndex>().select({{{budget.meta.ns}}, budget.selector});
    matches += classes.ids.size();
    selector_match_limit.enforce(matches);
    by_class_.resize(catalog.classes().size());
    for (const ClassId id : classes.ids) by_class_[id].push_back(covered_.size());
    covered_.push_back(&classes);
  }
}

std::int64_t Budgets::allowed(std::uint32_t index, const Cluster& cluster) const {
  const Catalog& catalog = cluster.catalog();
  const kube::DisruptionBudget& budget = catalog.inventory().budgets[index];
  if (budget.allowed) return *budget.allowed;
  std::int64_t healthy = 0;
  for (const ClassId id : covered_[index]->ids) {
    for (const PodId pod : catalog.classes()[id].pods) {
      healthy += cluster.node_of(pod) != no_node && catalog.pod(pod).ready && !catalog.pod(pod).meta.terminating;
    }
  }
  return std::max<std::int64_t>(0, healthy - budget.desired_healthy);
}

}  // namespace koord::sim
