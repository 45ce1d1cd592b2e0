#include "sim/scenario/availability.hpp"

#include "kube/controllers/owners.hpp"
#include "sim/plugins/preemption/budgets.hpp"

namespace koord::sim {
namespace {

/// The classes of each workload. Unlike Ownership, it tells apart the controllers that are not in the input.
class WorkloadIndex {
 public:
  struct Entry {
    std::string title;
    std::vector<ClassId> classes;
    bool has_controller = true;
    bool is_meant_to_end = false;
  };

  explicit WorkloadIndex(const Catalog& catalog) {
    std::unordered_map<std::string, std::uint32_t> positions;
    for (const PodClass& pod_class : catalog.classes()) {
      const kube::Pod& pod = catalog.pod(pod_class.pods.front());
      const bool has_controller = static_cast<bool>(pod.meta.controller);
      const bool is_meant_to_end = pod.meta.controller.kind == "Job" || pod.extras().turns.any();
      std::string title = has_controller || is_meant_to_end ? workload_title(pod, catalog.inventory())
                                                            : "the pods without a controller";
      const auto [position, is_new] = positions.try_emplace(title, entries.size());
      if (is_new) entries.push_back({std::move(title), {}, has_controller, is_meant_to_end});
      entries[position->second].classes.push_back(pod_class.id);
      position_of.push_back(position->second);
    }
  }

  std::vector<Entry> entries;
  std::vector<std::uint32_t> position_of;  // by ClassId
};

/// How the number of ready pods among some has moved since the start of a run.
class Swing {
 public:
  void follow(const Engine::ReadinessChange& change) {
    net_ += change.is_ready ? 1 : -1;
    if (!change.is_ready) deepest_ = std::min(net_, deepest_.value_or(net_));
  }
  bool has_fallen() const { return deepest_.has_value(); }

  /// A number that only rises, as in a first install, has its lowest at the end.
  ReadyPods of(std::string workload, std::span<const ClassId> classes, const Engine& engine) const {
    std::int64_t now = 0;
    for (const ClassId id : classes) {
      now += std::ranges::count_if(engine.catalog().classes()[id].pods,
                                   [&](PodId pod) { return engine.api().phase(pod) == Phase::ready; });
    }
    const std::int64_t before = now - net_;
    return {std::move(workload), before, deepest_ ? before + *deepest_ : now, now};
  }

 private:
  std::int64_t net_ = 0;
  /// The lowest `net_` just after a pod stopped being ready.
  std::optional<std::int64_t> deepest_;
};

struct BudgetSwing {
  Swing swing;
  /// Positions in the WorkloadIndex, of those that lost one of its pods.
  std::set<std::uint32_t> workloads;
};

}  // namespace

std::vector<ReadyPods> ready_pods_by_workload(const Engine& engine, std::span<const ClassId> classes) {
  const Catalog& catalog = engine.catalog();
  const auto& index = catalog.derived<WorkloadIndex>();
  std::map<std::uint32_t, std::vector<ClassId>> classes_by_workload;
  std::vector<bool> counts(catalog.classes().size());
  for (const ClassId id : classes) {
    if (index.entries[index.position_of[id]].is_meant_to_end) continue;
    counts[id] = true;
    classes_by_workload[index.position_of[id]].push_back(id);
  }
  std::map<std::uint32_t, Swing> swings;
  for (const Engine::ReadinessChange& change : engine.readiness_changes()) {
    const ClassId id = catalog.class_id(change.pod);
    if (counts[id]) swings[index.position_of[id]].follow(change);
  }
  std::vector<ReadyPods> workloads;
  for (const auto& [position, own_classes] : classes_by_workload)
    workloads.push_back(swings[position].of(index.entries[position].title, own_classes, engine));
  return workloads;
}

std::vector<Outage> outages_in(const Engine& engine) {
  const Catalog& catalog = engine.catalog();
  const auto& index = catalog.derived<WorkloadIndex>();
  const auto& budgets = catalog.derived<Budgets>();
  std::map<std::uint32_t, Swing> by_workload;
  std::map<std::uint32_t, BudgetSwing> by_budget;
  for (const Engine::ReadinessChange& change : engine.readiness_changes()) {
    const PodClass& pod_class = catalog.class_of(change.pod);
    if (kube::belongs_to_its_node(*pod_class.meta)) continue;
    const std::uint32_t position = index.position_of[pod_class.id];
    by_workload[position].follow(change);
    for (const std::uint32_t budget : budgets.covering(pod_class.id)) {
      by_budget[budget].swing.follow(change);
      if (!change.is_ready) by_budget[budget].workloads.insert(position);
    }
  }

  std::vector<Outage> outages;
  for (const auto& [position, swing] : by_workload) {
    const WorkloadIndex::Entry& workload = index.entries[position];
    if (!swing.has_fallen() || !workload.has_controller || workload.is_meant_to_end) continue;
    Outage outage{swing.of(workload.title, workload.classes, engine)};
    if (outage.ready.lowest == 0) outages.push_back(std::move(outage));
  }
  for (const auto& [budget, followed] : by_budget) {
    for (const std::uint32_t position : followed.workloads) {
      Outage outage{followed.swing.of(index.entries[position].title, budgets.classes_of(budget), engine),
                    &catalog.inventory().budgets[budget], budgets.demand_of(budget).healthy_pods};
      if (outage.ready.lowest < outage.wanted) outages.push_back(std::move(outage));
    }
  }
  std::ranges::stable_partition(outages, &Outage::is_lasting);
  return outages;
}

}  // namespace koord::sim
