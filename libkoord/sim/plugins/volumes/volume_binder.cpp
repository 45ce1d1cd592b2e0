// Follows pkg/scheduler/framework/plugins/volumebinding/binder.go, and FindMatchingVolume in
// k8s.io/component-helpers/storage/volume/pv_helpers.go.
#include "sim/plugins/volumes/volume_binder.hpp"
#include <fmt/core.h>

#include "kube/controllers/claims.hpp"

namespace koord::sim {

std::unique_ptr<SharedState> VolumeBinder::carry_to(World& world) const {
  auto carried = std::make_unique<VolumeBinder>(world);
  carried->bindings_ = bindings_;
  carried->taken_ = taken_;
  carried->unbound_ = unbound_;
  return carried;
}

const std::vector<const VolumeBinder::Claim*>& VolumeBinder::claims_of(PodId id) {
  const auto [at, is_new] = claims_.try_emplace(id);
  if (!is_new) return at->second;
  const kube::Pod& pod = catalog_.pod(id);
  for (const kube::Volume& volume : pod.spec->volumes) {
    const Claim* claim = catalog_.inventory().volume_claims.find(pod.meta.ns, volume.claim_in(pod.meta.name));
    at->second.push_back(claim);
    if (claim != nullptr) users_.emplace(claim, id);
  }
  return at->second;
}

const VolumeBinder::Binding* VolumeBinder::binding_of(const Claim& claim) const {
  const auto found = bindings_.find(&claim);
  return found != bindings_.end() ? &found->second : nullptr;
}

std::string_view VolumeBinder::volume_name(const Claim& claim) const {
  const Binding* binding = binding_of(claim);
  if (binding != nullptr && binding->volume != nullptr) return binding->volume->meta.name;
  return was_unbound(claim) ? std::string_view() : claim.spec.volume_name;
}

std::string_view VolumeBinder::selected_node(const Claim& claim) const {
  const Binding* binding = binding_of(claim);
  if (binding == nullptr) return was_unbound(claim) ? "" : claim.meta.annotations[kube::selected_node_annotation];
  return binding->volume == nullptr ? catalog_.node_name(binding->node) : std::string_view();
}

const NodeSet& VolumeBinder::nodes_reached_by(const Volume& volume) {
  if (!volume.node_affinity) return catalog_.all_nodes();
  const auto [at, is_new] = reach_.try_emplace(&volume);
  if (is_new) at->second = sim::nodes_reached_by(volume, catalog_);
  return at->second;
}

VolumeBinder::Delayed VolumeBinder::describe(const Claim& claim, const kube::StorageClass& storage) const {
  Delayed delayed{&claim, &storage, selected_node(claim)};
  if (const Binding* binding = binding_of(claim)) delayed.topology = binding->topology;
  if (delayed.selected_node.empty() && !was_unbound(claim)) delayed.reserved = stock().reserved_for(claim);
  return delayed;
}

const std::vector<VolumeStock::Rank>& VolumeBinder::candidates_on(VolumeStock::ShelfId shelf, const Delayed& delayed,
                                                                  std::size_t most) {
  const auto [found, is_new] = delayed.candidates.try_emplace(shelf);
  if (!is_new) return found->second;
  const std::span<const Volume* const> volumes = stock().unclaimed();
  const auto [entry, is_new_shelf] = untaken_.try_emplace(shelf);
  std::set<VolumeStock::Rank>& untaken = entry->second;
  if (is_new_shelf) {
    for (const VolumeStock::Rank rank : stock().shelf(shelf).volumes) {
      if (!taken_.contains(volumes[rank])) untaken.insert(untaken.end(), rank);
    }
  }
  auto rank = untaken.lower_bound(stock().first_of_size(delayed.claim->spec.size));
  for (; rank != untaken.end() && found->second.size() < most; ++rank) {
    if (volumes[*rank]->is_free_for(*delayed.claim)) found->second.push_back(*rank);
  }
  return found->second;
}

const VolumeBinder::Volume* VolumeBinder::find_volume(const Delayed& delayed, const PodClaims& claims, NodeId node,
                                                      const Plan& plan) {
  const auto is_unplanned = [&](const Volume* volume) {
    return std::ranges::none_of(plan.bindings, [&](const auto& binding) { return binding.second == volume; });
  };
  if (delayed.reserved != nullptr) return nodes_reached_by(*delayed.reserved).test(node) ? delayed.reserved : nullptr;
  const std::span<const Volume* const> volumes = stock().unclaimed();
  if (catalog_.is_plain()) {
    const auto found = std::ranges::find_if(volumes, [&](const Volume* volume) {
      return nodes_reached_by(*volume).test(node) && !taken_.contains(volume) && volume->is_free_for(*delayed.claim) &&
             is_unplanned(volume);
    });
    return found != volumes.end() ? *found : nullptr;
  }
  const auto& shelves = stock().of_class(delayed.storage->meta.name).shelves;
  if (shelves.empty()) return nullptr;
  std::size_t first = volumes.size();
  for (const VolumeStock::ShelfId shelf : shelves[node]) {
    for (const VolumeStock::Rank rank : candidates_on(shelf, delayed, claims.delayed.size())) {
      if (rank < first && is_unplanned(volumes[rank])) first = rank;
    }
  }
  return first < volumes.size() ? volumes[first] : nullptr;
}

VolumeBinder::PodClaims VolumeBinder::sort_claims(PodId pod) {
  PodClaims sorted;
  for (const Claim* claim : claims_of(pod)) {
    if (claim == nullptr) continue;
    const kube::StorageClass* storage = catalog_.inventory().storage_classes.find(claim->class_name());
    const bool names_no_volume = claim->spec.volume_name.empty() || was_unbound(*claim);
    // A claim that is made again in the run gets its volume with its pod, whatever its class's binding mode.
    const bool is_delayed = storage != nullptr && (storage->waits_for_consumer || was_unbound(*claim));
    if (names_no_volume ? !volume_name(*claim).empty() : claim->is_bound()) {
      sorted.bound.push_back(claim);
    } else if (names_no_volume && is_delayed) {
      if (std::ranges::count(sorted.delayed, claim, &Delayed::claim) == 0) {
        sorted.delayed.push_back(describe(*claim, *storage));
      }
    } else {
      sorted.has_unbound_immediate = true;
    }
  }
  std::ranges::stable_sort(sorted.delayed, {}, [](const Delayed& delayed) { return delayed.claim->spec.size; });
  return sorted;
}

bool VolumeBinder::reports_capacity(const kube::StorageClass& storage) const {
  const kube::CsiDriver* driver = catalog_.inventory().csi_drivers.find(storage.provisioner);
  return driver != nullptr && driver->reports_capacity;
}

const kube::StorageCapacity* VolumeBinder::capacity_for(const Claim& claim, const kube::StorageClass& storage,
                                                        NodeId node) const {
  if (!reports_capacity(storage)) return nullptr;
  const auto& capacities = stock().of_class(storage.meta.name).capacities;
  if (capacities.empty()) return nullptr;
  const auto found = std::ranges::find_if(capacities[node], [&](const kube::StorageCapacity* capacity) {
    return *capacity->largest_volume >= claim.spec.size;
  });
  return found != capacities[node].end() ? *found : nullptr;
}

std::string VolumeBinder::missing_claim_error(PodId id) {
  const kube::Pod& pod = catalog_.pod(id);
  for (std::size_t at = 0; at < pod.spec->volumes.size(); ++at) {
    if (pod.spec->volumes[at].disk || claims_of(id)[at] != nullptr) continue;
    return fmt::format("looking up PVC {0}/{1}: persistentvolumeclaim \"{1}\" not found", pod.meta.ns,
                       pod.spec->volumes[at].claim_in(pod.meta.name));
  }
  return {};
}

VolumeBinder::Plan VolumeBinder::plan_for(const PodClaims& claims, NodeId node) {
  Plan plan;
  std::vector<const Delayed*> to_provision;
  for (const Delayed& delayed : claims.delayed) {
    if (delayed.selected_node.empty()) continue;
    if (delayed.topology) {
      if (!catalog_.node(node).meta.labels.includes(*delayed.topology)) return {.is_out_of_reach = true};
      continue;
    }
    if (delayed.selected_node != catalog_.node_name(node)) return {.lacks_volumes = true};
    to_provision.push_back(&delayed);
  }
  for (const Delayed& delayed : claims.delayed) {
    if (!delayed.selected_node.empty()) continue;
    if (const Volume* volume = find_volume(delayed, claims, node, plan)) {
      plan.bindings.emplace_back(delayed.claim, volume);
    } else {
      to_provision.push_back(&delayed);
    }
  }
  for (const Delayed* delayed : to_provision) {
    const auto& topologies = delayed->storage->allowed_topologies;
    if (!delayed->storage->can_provision() ||
        (topologies && !topologies->matches("", catalog_.node(node).meta.labels))) {
      return {.lacks_volumes = true};
    }
    if (reports_capacity(*delayed->storage) && capacity_for(*delayed->claim, *delayed->storage, node) == nullptr) {
      return {.lacks_capacity = true};
    }
    plan.bindings.emplace_back(delayed->claim, nullptr);
  }
  return plan;
}

void VolumeBinder::assume(PodId pod, NodeId node, const Plan& plan) {
  for (const auto& [claim, volume] : plan.bindings) {
    bindings_.try_emplace(claim, Binding{pod, node, volume});
    if (volume != nullptr) set_taken(*volume, true);
    note_change_of(*claim);
  }
}

void VolumeBinder::set_taken(const Volume& volume, bool is_taken) {
  if (is_taken) {
    taken_.insert(&volume);
  } else {
    taken_.erase(&volume);
  }
  const std::optional<VolumeStock::Position> position = stock().position_of(volume);
  if (!position) return;
  if (const auto untaken = untaken_.find(position->shelf); untaken != untaken_.end()) {
    if (is_taken) {
      untaken->second.erase(position->rank);
    } else {
      untaken->second.insert(position->rank);
    }
  }
  for (const NodeId node : stock().shelf(position->shelf).nodes) changes_.add(node);
}

/// The volumes of a node are those of its pods' claims.
void VolumeBinder::note_change_of(const Claim& claim) {
  for (auto [user, end] = users_.equal_range(&claim); user != end; ++user) {
    if (const NodeId node = world_.cluster().node_of(user->second); node != no_node) world_.note_change(node);
  }
}

std::vector<const VolumeBinder::Claim*> VolumeBinder::commit(PodId pod) {
  std::vector<const Claim*> provisioned;
  for (const Claim* claim : claims_of(pod)) {
    const auto at = bindings_.find(claim);
    if (at == bindings_.end() || at->second.pod != pod) continue;
    Binding& binding = at->second;
    binding.pod = no_pod;
    if (binding.volume != nullptr) continue;
    const kube::Inventory& inventory = catalog_.inventory();
    binding.topology =
        kube::topology_of(catalog_.node(binding.node), *inventory.storage_classes.find(claim->class_name()), inventory);
    provisioned.push_back(claim);
  }
  return provisioned;
}

void VolumeBinder::unbind(const Claim& claim) {
  bindings_.erase(&claim);
  unbound_.insert(&claim);
  note_change_of(claim);
}

void VolumeBinder::revert(PodId pod) {
  for (const Claim* claim : claims_of(pod)) {
    const auto at = bindings_.find(claim);
    if (at == bindings_.end() || at->second.pod != pod) continue;
    if (at->second.volume != nullptr) set_taken(*at->second.volume, false);
    bindings_.erase(at);
    note_change_of(*claim);
  }
}

}  // namespace koord::sim
