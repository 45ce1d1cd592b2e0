#pragma once

#include <span>

#include "kube/api/inventory.hpp"

namespace koord::kube {

/// A raw pod from the workload's template, named as the workload is.
Pod template_pod(const Workload& workload);

/// The nodes that should run a pod of this DaemonSet.
std::vector<const Node*> daemon_nodes(const Workload& daemon_set, const Inventory& inventory);
/// The node that a DaemonSet's pod is on, or is tied to while it is pending. Empty if there is none.
std::string_view daemon_target(const Pod& pod);

/// Adds the pods that the workload's controller would make beside `existing`, and the ReplicaSet and claims that go
/// with them. Real names are random; these are `<workload>-<n>`, and a DaemonSet's `<workload>-<node>`.
void make_missing_pods(const Workload& workload, std::span<const Pod* const> existing, Inventory& inventory);

}  // namespace koord::kube
