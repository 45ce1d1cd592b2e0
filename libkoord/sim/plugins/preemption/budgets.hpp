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
  // The two steps of that, for a budget without a status.
  std::int64_t count_healthy(std::uint32_t budget, const Cluster& cluster) const;
  std::int64_t allowed_with(std::uint32_t budget, std::int64_t healthy_pods) const;

 private:
  std::vector<const ClassSet*> covered_;
  std::vector<std::vector<std::uint32_t>> by_class_;
  std::vector<Demand> demands_;
};

/// The disruptionsAllowed of each budget's status, as the scheduler's cache has it. Get it from World::shared.
class BudgetStatuses : public SharedState {
 public:
  explicit BudgetStatuses(World& world);
  std::unique_ptr<SharedState> carry_to(World& world) const override;

  void write(std::uint32_t budget, std::int64_t allowed);
  /// What was last written, or else what the input gives.
  std::int64_t allowed(std::uint32_t budget) const;
  /// From the first call on: the nodes of the pods whose budget may have come to allow another number.
  const ChangeLog& changed_nodes();

  void pod_added(PodId pod, NodeId) override { count_health(pod, +1); }
  void pod_removed(PodId pod, NodeId) override { count_health(pod, -1); }

 private:
  void count_health(PodId pod, int change);
  void log_change(std::uint32_t budget);

  const Cluster& cluster_;
  const Budgets& budgets_;
  /// Both are by budget. The healthy pods are counted only for one that has no status, once it is asked about.
  std::vector<std::optional<std::int64_t>> written_;
  mutable std::vector<std::optional<std::int64_t>> healthy_;
  std::optional<ChangeLog> changes_;
};

/// Says what is worked out for each budget that has no status.
void note_computed_budgets(const Cluster& cluster, kube::Notes& notes);

}  // namespace koord::sim
