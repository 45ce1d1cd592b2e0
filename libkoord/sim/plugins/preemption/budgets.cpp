#include "sim/plugins/preemption/budgets.hpp"

#include <fmt/core.h>

#include <set>

#include "base/text.hpp"
#include "sim/cluster/limits.hpp"

namespace koord::sim {
namespace {

/// Nothing if a DaemonSet or a Job has some of the pods: those have no replicas, and the disruption controller gives
/// up.
std::optional<std::int64_t> expected_pods(const kube::DisruptionBudget& budget, const ClassSet& classes,
                                          const Catalog& catalog) {
  std::int64_t expected = 0;
  bool lacks_a_controller = false;
  std::set<const kube::Workload*> controllers;
  for (const ClassId id : classes.ids) {
    const PodClass& pod_class = catalog.classes()[id];
    const kube::Owner& owner = pod_class.meta->controller;
    const auto stays = [&](PodId pod) {
      return catalog.pod(pod).extras().deletion != kube::PodExtras::Deletion::with_its_owner;
    };
    if (!owner || std::ranges::none_of(pod_class.pods, stays)) continue;
    if (owner.api_version == "batch/v1" || (owner.api_version == "apps/v1" && owner.kind == "DaemonSet"))
      return std::nullopt;
    const kube::Workload* controller = catalog.inventory().top_controller_of(*pod_class.meta);
    if (controller == nullptr) {
      lacks_a_controller = true;
      expected += std::ranges::count_if(pod_class.pods, [&](PodId pod) { return !catalog.pod(pod).finished; });
    } else if (controllers.insert(controller).second) {
      expected += controller->replicas;
    }
  }
  return lacks_a_controller ? budget.expected_pods.value_or(expected) : expected;
}

bool is_healthy_on_a_node(const kube::Pod& pod) { return pod.ready && !pod.meta.terminating; }

Budgets::Demand demand_for(const kube::DisruptionBudget& budget, std::optional<std::int64_t> expected) {
  if (budget.min_available && !budget.min_available->is_percent)
    return {budget.min_available->number, expected.value_or(0)};
  if (!budget.min_available && !budget.max_unavailable)
    return {.obstacle = "it has neither minAvailable nor maxUnavailable"};
  if (!expected) return {.obstacle = "only a number in minAvailable works for the pods of a DaemonSet or a Job"};
  if (*expected == 0) return {.obstacle = "none of its pods has a controller with replicas"};
  if (budget.min_available) return {budget.min_available->rounded_up(*expected), *expected};
  return {std::max<std::int64_t>(0, *expected - budget.max_unavailable->rounded_up(*expected)), *expected};
}

}  // namespace

Budgets::Budgets(const Catalog& catalog) {
  std::size_t matches = 0;
  for (const kube::DisruptionBudget& budget : catalog.inventory().budgets) {
    const ClassSet& classes = catalog.derived<PodIndex>().select({{{budget.meta.ns}}, budget.selector});
    matches += classes.ids.size();
    selector_match_limit.enforce(matches);
    by_class_.resize(catalog.classes().size());
    for (const ClassId id : classes.ids) by_class_[id].push_back(covered_.size());
    covered_.push_back(&classes);
    demands_.push_back(demand_for(budget, expected_pods(budget, classes, catalog)));
  }
}

std::int64_t Budgets::allowed(std::uint32_t index, const Cluster& cluster) const {
  const kube::DisruptionBudget& budget = cluster.catalog().inventory().budgets[index];
  return budget.allowed ? *budget.allowed : allowed_with(index, count_healthy(index, cluster));
}

std::int64_t Budgets::count_healthy(std::uint32_t budget, const Cluster& cluster) const {
  const Catalog& catalog = cluster.catalog();
  std::int64_t healthy = 0;
  for (const ClassId id : covered_[budget]->ids) {
    for (const PodId pod : catalog.classes()[id].pods) {
      healthy += cluster.node_of(pod) != no_node && is_healthy_on_a_node(catalog.pod(pod));
    }
  }
  return healthy;
}

std::int64_t Budgets::allowed_with(std::uint32_t budget, std::int64_t healthy_pods) const {
  const Demand& demand = demands_[budget];
  return demand.obstacle.empty() ? std::max<std::int64_t>(0, healthy_pods - demand.healthy_pods) : 0;
}

BudgetStatuses::BudgetStatuses(World& world)
    : cluster_(world.cluster()),
      budgets_(world.catalog().derived<Budgets>()),
      written_(world.catalog().inventory().budgets.size()) {}

std::unique_ptr<SharedState> BudgetStatuses::carry_to(World& world) const {
  auto carried = std::make_unique<BudgetStatuses>(world);
  carried->written_ = written_;
  return carried;
}

void BudgetStatuses::write(std::uint32_t budget, std::int64_t allowed) {
  if (std::exchange(written_[budget], allowed) != allowed) log_change(budget);
}

std::int64_t BudgetStatuses::allowed(std::uint32_t budget) const {
  if (written_[budget]) return *written_[budget];
  const Catalog& catalog = cluster_.catalog();
  if (catalog.is_plain() || catalog.inventory().budgets[budget].allowed) return budgets_.allowed(budget, cluster_);
  healthy_.resize(written_.size());
  if (!healthy_[budget]) healthy_[budget] = budgets_.count_healthy(budget, cluster_);
  return budgets_.allowed_with(budget, *healthy_[budget]);
}

void BudgetStatuses::count_health(PodId pod, int change) {
  if (healthy_.empty() || !is_healthy_on_a_node(cluster_.catalog().pod(pod))) return;
  for (const std::uint32_t budget : budgets_.covering(cluster_.catalog().class_id(pod))) {
    if (!healthy_[budget] || written_[budget]) continue;
    const std::int64_t before = allowed(budget);
    *healthy_[budget] += change;
    if (allowed(budget) != before) log_change(budget);
  }
}

const ChangeLog& BudgetStatuses::changed_nodes() { return changes_ ? *changes_ : changes_.emplace(); }

void BudgetStatuses::log_change(std::uint32_t budget) {
  if (!changes_) return;
  constexpr std::size_t most_pods_listed = 256;
  std::size_t listed = 0;
  for (const ClassId id : budgets_.classes_of(budget)) {
    const std::span<const PodId> pods = cluster_.catalog().classes()[id].pods;
    listed += pods.size();
    if (listed > most_pods_listed) {
      changes_->add_all();
      return;
    }
    for (const PodId pod : pods) {
      if (cluster_.node_of(pod) != no_node) changes_->add(cluster_.node_of(pod));
    }
  }
}

void note_computed_budgets(const Cluster& cluster, kube::Notes& notes) {
  const kube::ObjectList<kube::DisruptionBudget>& all = cluster.catalog().inventory().budgets;
  for (std::uint32_t index = 0; index < all.size(); ++index) {
    if (all[index].allowed) continue;
    const auto& budgets = cluster.catalog().derived<Budgets>();
    const Budgets::Demand& demand = budgets.demand_of(index);
    const std::string outcome =
        demand.obstacle.empty()
            ? fmt::format("it wants {}, and allows {} at the start", counted(demand.healthy_pods, "healthy pod"),
                          counted(budgets.allowed(index, cluster), "disruption"))
            : fmt::format("it allows 0 disruptions, as {}", demand.obstacle);
    notes.assume("budget-computed", fmt::format("PodDisruptionBudget {} has no status, so it is computed: {}",
                                                all[index].meta.key(), outcome));
  }
}

}  // namespace koord::sim
