#pragma once

#include "kube/controllers/controllers.hpp"
#include "sim/cluster/cluster.hpp"

namespace koord::sim {

/// The input as a control plane would leave it, compiled for any number of runs on any threads.
class SettledInput {
 public:
  SettledInput(kube::Inventory written, Path path, const kube::SettleOptions& options = {})
      : inventory(settled(std::move(written), options)), catalog(inventory, path), cluster(catalog) {}

  const kube::Inventory inventory;
  const Catalog catalog;
  const Cluster cluster;

 private:
  static kube::Inventory settled(kube::Inventory inventory, const kube::SettleOptions& options) {
    kube::settle(inventory, options);
    return inventory;
  }
};

}  // namespace koord::sim
