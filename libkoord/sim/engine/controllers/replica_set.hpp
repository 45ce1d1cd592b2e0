#pragma once

#include "sim/engine/controllers/controller.hpp"

namespace koord::sim {

/// Keeps a number of like pods: those of a ReplicaSet, a ReplicationController or a Job.
/// Follows pkg/controller/replicaset/replica_set.go.
class ReplicaSet {
 public:
  ReplicaSet(const Ownership::Group& group, const ApiServer& api);

  /// How many pods it should have.
  std::int64_t replicas;

  const kube::Workload& object() const { return *group_->workload; }
  const PodCounts& counts() const { return counts_; }
  bool was_refused() const { return !refusal_.empty(); }
  bool counts_agree(const ApiServer& api) const;

  void follow(const PodEvent& event, const ApiServer& api);
  /// The pod that ended last gets no successor.
  void give_up_last_pod();

  /// Both return the number of pods. `family` has the pods that count when a node's share of them is weighed.
  std::int64_t create_missing(ApiServer& api);
  std::int64_t delete_surplus(ApiServer& api, const Ownership::Owner& family);

  void add_missing_pods(std::vector<MissingPod>& missing) const;

 private:
  void rank_for_deletion(const ApiServer& api, const Ownership::Owner& family);

  const Ownership::Group* group_;
  PodCounts counts_;
  /// The pods that it can make, the next one last. A pod that ends puts its successor on top, so names are kept.
  std::vector<PodId> spare_;
  std::string refusal_;
  /// Its active pods, the first to go last. It is ranked again once `deletions_until_ranking_` pods have gone.
  std::vector<PodId> deletion_order_;
  std::size_t deletions_until_ranking_ = 0;
};

}  // namespace koord::sim
