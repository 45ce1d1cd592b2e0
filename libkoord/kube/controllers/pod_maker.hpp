#pragma once

#include <span>

#include "kube/api/inventory.hpp"

namespace koord::kube {

/// A raw pod from the workload's template, named as the workload is.
Pod template_pod(const Workload& workload);

/// Adds the pods that the workload's controller would make beside `existing`, and the ReplicaSet and claims that go
/// with them. Real names are random; these are `<workload>-<n>`, and a DaemonSet's `<workload>-<node>`.
void make_missing_pods(const Workload& workload, std::span<const Pod* const> existing, Inventory& inventory);

}  // namespace koord::kube
