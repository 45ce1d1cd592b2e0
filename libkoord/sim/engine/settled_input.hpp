#pragma once

#include "kube/controllers/settle.hpp"
#include "sim/cluster/cluster.hpp"

namespace koord::sim {

/// The input as the API server would store it, with every pod that its controllers may make. It is compiled once, for
/// any number of runs on any threads.
class SettledInput {
 public:
  SettledInput(kube::Inventory input, Path path, const kube::SettleOptions& options)
      : inventory_(std::move(input)),
        admitted(kube::settle(inventory_, options)),
        catalog(inventory_, path),
        cluster(catalog) {}

 private:
  kube::Inventory inventory_;

 public:
  const kube::Admitted admitted;
  const Catalog catalog;
  const Cluster cluster;
};

}  // namespace koord::sim
