#include "sim/engine/api/ownership.hpp"

#include "kube/controllers/owners.hpp"

namespace koord::sim {

Ownership::Ownership(const Catalog& catalog) : catalog_(catalog) {
  const kube::Inventory& inventory = catalog.inventory();
  const kube::ReplicaSetsByDeployment replica_sets = kube::replica_sets_by_deployment(inventory);
  std::unordered_map<const kube::Workload*, Position> positions;
  for (const kube::Workload* workload : kube::acting_workloads(inventory)) {
    const OwnerId id = owners_.size();
    Owner& owner = owners_.emplace_back(Owner{workload});
    if (workload->kind != kube::Workload::Kind::deployment) {
      owner.groups.push_back({workload});
    } else if (const auto sets = replica_sets.find(workload); sets != replica_sets.end()) {
      for (const kube::Workload* set : sets->second) owner.groups.push_back({set});
    }
    for (std::uint32_t group = 0; group < owner.groups.size(); ++group)
      positions[owner.groups[group].workload] = {id, group};
  }
  const Position of_other_controllers{static_cast<OwnerId>(owners_.size()), 0};
  owners_.push_back({nullptr, {Group{nullptr}}});

  by_class_.reserve(catalog.classes().size());
  for (const PodClass& pod_class : catalog.classes()) {
    const kube::Meta& meta = *pod_class.meta;
    if (!meta.controller || kube::is_static_pod(meta)) {
      by_class_.emplace_back();
      continue;
    }
    const auto known = positions.find(inventory.controller_of(meta));
    by_class_.push_back(known != positions.end() ? known->second : of_other_controllers);
  }
  for (PodId pod = 0; pod < catalog.pod_count(); ++pod) {
    if (owner_of(pod) == no_owner) continue;
    owners_[owner_of(pod)].groups[group_of(pod)].pods.push_back(pod);
  }
}

}  // namespace koord::sim
