#include "sim/engine/controllers/evictions.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "sim/plugins/preemption/budgets.hpp"

namespace koord::sim {
namespace {

const Budgets& budgets_of(const ApiServer& api) { return api.catalog().derived<Budgets>(); }

std::span<const std::uint32_t> budgets_over(PodId pod, const ApiServer& api) {
  return budgets_of(api).covering(api.catalog().class_id(pod));
}

bool counts_failures_per_index(PodId pod, const ApiServer& api) {
  const OwnerId owner = api.ownership().owner_of(pod);
  const kube::Workload* workload = owner != no_owner ? api.ownership().owners()[owner].workload : nullptr;
  return workload != nullptr && workload->backoff_limit_per_index.has_value();
}

}  // namespace

void Evictions::request(PodId pod) {
  if (awaited_.insert(pod).second) untried_.push_back(pod);
}

void Evictions::pod_changed(const PodEvent& event) {
  if (event.deleter == Deleter::eviction && event.to == Phase::absent && counts_failures_per_index(event.pod, api_)) {
    held_by_job_.insert(event.pod);
  } else if (event.to == Phase::absent && !given_up_.contains(event.pod)) {
    // An error stands, even if something else deletes the pod later.
    awaited_.erase(event.pod);
  }
  if (api_.catalog().inventory().budgets.empty()) return;
  const bool changes_health = (event.from == Phase::ready) != (event.to == Phase::ready);
  for (const std::uint32_t budget : budgets_over(event.pod, api_)) {
    outdated_.insert(budget);
    const auto count = healthy_.find(budget);
    if (!changes_health || count == healthy_.end()) continue;
    count->second += event.to == Phase::ready ? 1 : -1;
    if (event.to == Phase::ready && refused_.contains(budget)) woken_.insert(budget);
  }
}

std::int64_t Evictions::count_healthy(std::uint32_t budget) const {
  std::int64_t count = 0;
  for (const ClassId id : budgets_of(api_).classes_of(budget)) {
    count += std::ranges::count_if(api_.catalog().classes()[id].pods,
                                   [&](PodId pod) { return api_.phase(pod) == Phase::ready; });
  }
  return count;
}

std::int64_t Evictions::healthy(std::uint32_t budget) {
  const auto [count, is_new] = healthy_.try_emplace(budget);
  if (is_new) count->second = count_healthy(budget);
  return count->second;
}

std::int64_t Evictions::disruptions_allowed(std::uint32_t budget) {
  const Budgets::Demand& demand = budgets_of(api_).demand_of(budget);
  const std::int64_t spare = healthy(budget) - demand.healthy_pods;
  return demand.obstacle.empty() ? std::max<std::int64_t>(0, spare) : 0;
}

bool Evictions::allows(std::uint32_t budget, PodId pod) {
  if (api_.phase(pod) != Phase::ready) {
    if (api_.catalog().inventory().budgets[budget].always_evicts_unready) return true;
    // It takes nothing from a budget that is met.
    const Budgets::Demand& demand = budgets_of(api_).demand_of(budget);
    if (demand.healthy_pods > 0 && healthy(budget) >= demand.healthy_pods) return true;
  }
  return disruptions_allowed(budget) > 0;
}

void Evictions::evict_requested() {
  for (const PodId pod : std::exchange(untried_, {})) {
    if (!awaited_.contains(pod) || api_.phase(pod) == Phase::terminating) continue;
    const std::span<const std::uint32_t> budgets = budgets_over(pod, api_);
    // Budgets do not hold a pod whose phase is still Pending.
    const bool has_not_started = api_.phase(pod) == Phase::starting && !api_.catalog().pod(pod).is_running;
    if (budgets.empty() || has_not_started || (budgets.size() == 1 && allows(budgets.front(), pod))) {
      api_.remove(pod, Deleter::eviction);
    } else if (budgets.size() > 1) {
      given_up_.insert(pod);
    } else if (api_.phase(pod) == Phase::ready) {
      refused_[budgets.front()].push_back(pod);
    } else {
      refused_[budgets.front()].push_front(pod);
    }
  }
}

void Evictions::retry_refused() {
  for (const std::uint32_t budget : std::exchange(woken_, {})) {
    std::deque<PodId>& pods = refused_.at(budget);
    while (!pods.empty() && (!awaited_.contains(pods.front()) || allows(budget, pods.front()))) {
      if (awaited_.contains(pods.front())) api_.remove(pods.front(), Deleter::eviction);
      pods.pop_front();
    }
  }
}

void Evictions::release_job_pods(const std::function<bool(PodId)>& has_finalizer) {
  for (const PodId pod : std::exchange(held_by_job_, {})) {
    if (has_finalizer(pod)) {
      held_by_job_.insert(pod);
    } else {
      awaited_.erase(pod);
    }
  }
}

void Evictions::write_statuses() {
  for (const std::uint32_t budget : std::exchange(outdated_, {})) {
    api_.world().shared<BudgetStatuses>().write(budget, disruptions_allowed(budget));
  }
}

Obstacle Evictions::obstacle_to(PodId pod) const {
  const kube::Inventory& inventory = api_.catalog().inventory();
  Obstacle obstacle{&api_.catalog().pod(pod), "The eviction of " + api_.catalog().pod(pod).meta.key()};
  if (held_by_job_.contains(pod)) {
    obstacle.waits_for = "its Job has a backoffLimitPerIndex, and so keeps the pod until it can make the next one";
    obstacle.remedy = "let admission take the Job's pods, or delete the Job";
    return obstacle;
  }
  if (api_.phase(pod) == Phase::terminating) {
    obstacle.waits_for = "the pod is terminating, and its kubelet does not confirm that it has stopped";
    obstacle.remedy = "bring the node back, give it the out-of-service taint, or force-delete the pod";
    return obstacle;
  }
  const std::span<const std::uint32_t> budgets = budgets_over(pod, api_);
  if (budgets.size() > 1) {
    std::vector<std::string> names;
    for (const std::uint32_t budget : budgets) names.push_back(inventory.budgets[budget].meta.key());
    obstacle.waits_for = "the eviction API refuses a pod with more than one PodDisruptionBudget: " + some_of(names);
    obstacle.remedy = "let only one budget select it";
    return obstacle;
  }
  const std::string name = "PodDisruptionBudget " + inventory.budgets[budgets.front()].meta.key();
  const Budgets::Demand& demand = budgets_of(api_).demand_of(budgets.front());
  if (!demand.obstacle.empty()) {
    obstacle.waits_for = fmt::format("{} allows no disruption, as {}", name, demand.obstacle);
    obstacle.remedy = "give the budget a number in minAvailable";
    return obstacle;
  }
  const std::int64_t healthy = count_healthy(budgets.front());
  obstacle.waits_for =
      fmt::format("{} wants {}, and has {}", name, counted(demand.healthy_pods, "healthy pod"), healthy);
  if (api_.phase(pod) != Phase::ready) {
    obstacle.remedy = "mend its pods, or set the budget's unhealthyPodEvictionPolicy to AlwaysAllow";
  } else if (healthy < demand.expected_pods) {
    obstacle.remedy = "get its other pods placed and ready, or loosen the budget";
  } else {
    obstacle.remedy = "add a replica, or loosen the budget";
  }
  return obstacle;
}

std::vector<ExceededBudget> Evictions::exceeded_by(std::span<const PodId> pods) {
  std::map<std::uint32_t, std::int64_t> disrupted;
  for (const PodId pod : pods) {
    if (api_.phase(pod) != Phase::ready) continue;
    for (const std::uint32_t budget : budgets_over(pod, api_)) ++disrupted[budget];
  }
  std::vector<ExceededBudget> exceeded;
  for (const auto& [budget, count] : disrupted) {
    const std::int64_t allowed = disruptions_allowed(budget);
    if (count > allowed) exceeded.push_back({&api_.catalog().inventory().budgets[budget], allowed, count});
  }
  return exceeded;
}

bool Evictions::counts_agree() const {
  return std::ranges::all_of(healthy_, [&](const auto& entry) { return entry.second == count_healthy(entry.first); });
}

}  // namespace koord::sim
