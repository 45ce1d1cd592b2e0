#pragma once

#include "sim/cluster/pod_index.hpp"
#include "sim/framework/world.hpp"

namespace koord::sim {

/// Which PodDisruptionBudgets cover which pods. Get it from Catalog::derived.
class Budgets {
 public:
  /// What a budget asks for. Follows getExpectedPodCount in pkg/controller/disruption/disruption.go.
  struct Demand {
    std::int64_t healthy_pods = 0;
    /// The sum of its pods' controllers' replicas. A bare pod adds nothing.
    std::int64_t expected_pods = 0;
    /// Why it allows nothing however many pods are healthy, or empty.
    std::string_view obstacle;
  };

  explicit Budgets(const Catalog& catalog);

  const Demand& demand_of(std::uint32_t budget) const { return demands_[budget]; }
  std::span<const ClassId> classes_of(std::uint32_t budget) const { return covered_[budget]->ids; }

  /// Positions in the inventory's budgets, of those whose selector matches.
  std::span<const std::uint32_t> covering(ClassId id) const {
    return by_class_.empty() ? std::span<const std::uint32_t>() : by_class_[id];
  }
  /// The disruptions that it allows: by the status in the input, or without one, by the pods that are healthy now.
  std::int64_t allowed(std::uint32_t budget, const Cluster& cluster) const;

 private:
  std::vector<const ClassSet*> covered_;
  std::vector<std::vector<std::uint32_t>> by_class_;
  std::vector<Demand> demands_;
};

/// The disruptionsAllowed of each budget's status, as the scheduler's cache has it. Get it from World::shared.
class BudgetStatuses : public SharedState {
 public:
  explicit BudgetStatuses(World& world) : cluster_(world.cluster()) {}
  std::unique_ptr<SharedState> carry_to(World& world) const override;

  void write(std::uint32_t budget, std::int64_t allowed) { written_[budget] = allowed; }
  /// What was last written, or else what the input gives.
  std::int64_t allowed(std::uint32_t budget) const;

 private:
  const Cluster& cluster_;
  std::unordered_map<std::uint32_t, std::int64_t> written_;
};

/// Says what is worked out for each budget that has no status.
void note_computed_budgets(const Cluster& cluster, kube::Notes& notes);

}  // namespace koord::sim
