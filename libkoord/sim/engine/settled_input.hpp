#pragma once

#include "koordinator/manager/settle.hpp"
#include "sim/autoscaler/node_groups.hpp"
#include "sim/cluster/cluster.hpp"

namespace koord::sim {

/// The input as the API server would store it, with every pod that its controllers may make. It is compiled once, for
/// any number of runs on any threads.
class SettledInput {
 public:
  SettledInput(kube::Inventory input, Path path, const kube::SettleOptions& options)
      : inventory_(std::move(input)),
        spares_(kube::plan_pools(inventory_)),
        admitted(koordinator::settle(inventory_, options)),
        catalog(inventory_, path),
        cluster(catalog),
        pool_groups(group_nodes(catalog, spares_)) {}

 private:
  kube::Inventory inventory_;
  std::vector<kube::PoolSpares> spares_;

 public:
  const kube::Admitted admitted;
  const Catalog catalog;
  const Cluster cluster;
  /// Empty unless the input has node pools.
  const std::vector<PoolGroup> pool_groups;
};

}  // namespace koord::sim
