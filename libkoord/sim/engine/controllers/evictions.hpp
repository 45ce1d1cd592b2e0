#pragma once

#include <deque>
#include <functional>
#include <set>

#include "sim/engine/api/api_server.hpp"
#include "sim/result/run_result.hpp"

namespace koord::sim {

/// The eviction API with its disruption budgets, and a client that asks until it may, as kubectl drain does.
/// Follows pkg/registry/core/pod/storage/eviction.go and pkg/controller/disruption/disruption.go.
class Evictions {
 public:
  explicit Evictions(ApiServer& api) : api_(api) {}

  void request(PodId pod);
  void pod_changed(const PodEvent& event);

  bool has_work() const { return !untried_.empty() || !woken_.empty(); }
  /// Asks for the first time for each requested pod.
  void evict_requested();
  /// Asks again for those that a budget has refused.
  void retry_refused();

  /// A Job with backoffLimitPerIndex keeps its finalizer on an evicted pod until it has made the successor, and kubectl
  /// waits for that. Call it after the controllers' turn, with a test of whether the pod still has it.
  void release_job_pods(const std::function<bool(PodId)>& has_finalizer);

  /// As the disruption controller: brings up to date the status of each budget whose pods have changed, which is what
  /// preemption reads.
  void write_statuses();

  /// The requested pods that are still there, and those that it has given up on.
  const std::set<PodId>& awaited() const { return awaited_; }
  /// Whether it is still asking or waiting for any. It gives up on a pod that the API answers with an error.
  bool is_retrying() const { return awaited_.size() > given_up_.size(); }
  /// For one of those, at rest: what it waits for, and what would free it.
  Obstacle obstacle_to(PodId pod) const;

  /// The budgets that would be overdrawn if these pods all went at once.
  std::vector<ExceededBudget> exceeded_by(std::span<const PodId> pods);
  /// Whether its counts of healthy pods agree with a recount.
  bool counts_agree() const;

 private:
  std::int64_t count_healthy(std::uint32_t budget) const;
  std::int64_t healthy(std::uint32_t budget);
  std::int64_t disruptions_allowed(std::uint32_t budget);
  bool allows(std::uint32_t budget, PodId pod);

  ApiServer& api_;
  std::set<PodId> awaited_, given_up_, held_by_job_;
  std::vector<PodId> untried_;
  /// By budget: the pods that it has refused, with those that are not ready first, as they are let go sooner.
  std::map<std::uint32_t, std::deque<PodId>> refused_;
  /// Budgets that have refused a pod, and have had a change since.
  std::set<std::uint32_t> woken_;
  /// Budgets whose pods have changed since their status was written.
  std::set<std::uint32_t> outdated_;
  /// By budget, from its first use on.
  std::unordered_map<std::uint32_t, std::int64_t> healthy_;
};

}  // namespace koord::sim
