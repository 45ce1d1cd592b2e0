#pragma once

#include "kube/operators/wanted_workloads.hpp"

/// Applies what an operator now wants to what it has running. `before` is what it wanted of the cluster's version of
/// its object, or null if the input lacks that.
namespace koord::kube {

/// For an operator that has made a workload of Kubernetes' own. What it added to that one's template stays.
void update_made_workload(Workload& made, const WantedWorkload& wanted, const WantedWorkload* before,
                          Inventory& inventory);

/// For one that keeps its pods in some other way. They become the pods of the wanted workload, which is added to the
/// inventory. Returns false, and changes nothing, if a StatefulSet could not have pods of their names.
bool take_over_pods(std::span<Pod* const> pods, const WantedWorkload& wanted, const WantedWorkload* before,
                    Inventory& inventory);

/// The name under which a wanted workload is kept if another has its own, as the Deployment of a Rollout has.
std::string second_name_of(const Workload& wanted);
/// Adds it under a name that is free.
Workload& add_wanted_workload(Workload wanted, Inventory& inventory);

}  // namespace koord::kube
