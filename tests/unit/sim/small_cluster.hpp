#pragma once

#include "sim/cluster/catalog.hpp"

namespace koord::sim::test {

/// Nodes in one zone and in the order of their names, so that a NodeId is a position in the input, and pending pods
/// that request nothing.
inline kube::Inventory small_cluster(int node_count, int pod_count = 0) {
  kube::Inventory inventory;
  for (int at = 0; at < node_count; ++at) {
    kube::Node node{.meta = {.name = "node-" + std::to_string(10000 + at)}};
    node.allocatable.set("pods", Quantity::of_units(110));
    inventory.nodes.add(std::move(node));
  }
  const auto spec = std::make_shared<const kube::PodSpec>(kube::PodSpec{.scheduler_name = "default-scheduler"});
  for (int at = 0; at < pod_count; ++at) {
    inventory.pods.add({.meta = {.name = "pod-" + std::to_string(at), .ns = "default", .uid = "dumped"}, .spec = spec});
  }
  return inventory;
}

}  // namespace koord::sim::test
