#pragma once

#include <unordered_map>

#include "sim/cluster/catalog.hpp"

namespace koord::sim {

using OwnerId = std::uint32_t;
constexpr OwnerId no_owner = UINT32_MAX;

/// Which controller has which pods, existing and planned. Get it from Catalog::derived.
class Ownership {
 public:
  /// The pods that name one workload as their controller.
  struct Group {
    const kube::Workload* workload;
    std::vector<PodId> pods;
  };

  /// A workload that acts on its own: a Deployment, but none of its ReplicaSets. A CronJob's Jobs act on their own.
  struct Owner {
    /// Null stands for all the controllers that are not in the input, or not modelled.
    const kube::Workload* workload;
    /// One for each ReplicaSet of a Deployment, oldest first, and otherwise one.
    std::vector<Group> groups;
  };

  explicit Ownership(const Catalog& catalog);

  /// In the input's order.
  const std::vector<Owner>& owners() const { return owners_; }
  /// Or `no_owner`, for a bare pod or a static one.
  OwnerId owner_of(PodId pod) const { return by_class_[catalog_.class_id(pod)].owner; }
  /// The position of the pod's group in its owner's.
  std::uint32_t group_of(PodId pod) const { return by_class_[catalog_.class_id(pod)].group; }

 private:
  struct Position {
    OwnerId owner = no_owner;
    std::uint32_t group = 0;
  };

  const Catalog& catalog_;
  std::vector<Owner> owners_;
  std::vector<Position> by_class_;
};

}  // namespace koord::sim
