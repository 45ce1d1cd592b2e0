// Follows pkg/scheduler/framework/plugins/volumebinding/binder.go, and FindMatchingVolume in
// k8s.io/component-helpers/storage/volume/pv_helpers.go.
#include "sim/plugins/volumes/volume_binder.hpp"
#include <fmt/core.h>

#include "kube/controllers/claims.hpp"
#include "sim/cluster/node_index.hpp"

namespace koord::sim {
namespace {

struct StorageIndex {
  struct Room {
    NodeSet nodes;
    const kube::StorageCapacity* capacity;
  };

  explicit StorageIndex(const Catalog& catalog) {
    for (const kube::PersistentVolume& volume : catalog.inventory().volumes) {
      if (!volume.claim_key.empty()) {
        reserved.emplace(volume.claim_key, &volume);
      } else if (volume.available) {
        unclaimed[volume.storage_class].push_back(&volume);
      }
    }
    for (auto& [name, volumes] : unclaimed) std::ranges::stable_sort(volumes, {}, &kube::PersistentVolume::size);
    for (const kube::StorageCapacity& capacity : catalog.inventory().storage_capacities) {
      if (!capacity.largest_volume) continue;
      rooms[capacity.storage_class].push_back({catalog.derived<NodeIndex>().matching(capacity.nodes), &capacity});
    }
  }

  std::unordered_multimap<std::string_view, const kube::PersistentVolume*> reserved;  // by claim
  // By class.
  std::map<std::string_view, std::vector<const kube::PersistentVolume*>> unclaimed;
  std::map<std::string_view, std::vector<Room>> rooms;
};

}  // namespace

const std::vector<const VolumeBinder::Claim*>& VolumeBinder::claims_of(PodId id) {
  const auto [at, is_new] = claims_.try_emplace(id);
  if (!is_new) return at->second;
  const kube::Pod& pod = catalog_.pod(id);
  for (const kube::Volume& volume : pod.spec->volumes) {
    at->second.push_back(catalog_.inventory().volume_claims.find(pod.meta.ns, volume.claim_in(pod.meta.name)));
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
  const auto [at, is_new] = reach_.try_emplace(&volume, catalog_.no_nodes());
  if (!is_new) return at->second;
  if (std::ranges::all_of(volume.node_affinity->terms, [](const auto& term) { return term.fields.empty(); })) {
    at->second = catalog_.derived<NodeIndex>().matching(*volume.node_affinity);
    return at->second;
  }
  for (NodeId node = 0; node < catalog_.node_count(); ++node) {
    if (volume.reaches(catalog_.node(node).meta.labels)) at->second.set(node);
  }
  return at->second;
}

VolumeBinder::Delayed VolumeBinder::find_candidates(const Claim& claim, const kube::StorageClass& storage) {
  const auto& index = catalog_.derived<StorageIndex>();
  Delayed delayed{&claim, &storage, {}, catalog_.no_nodes()};
  if (!selected_node(claim).empty()) return delayed;
  const std::string key = claim.meta.key();
  for (auto [at, end] = index.reserved.equal_range(key); at != end && delayed.candidates.empty() && !was_unbound(claim);
       ++at) {
    if (at->second->is_reserved_for(claim) && at->second->suits(claim)) delayed.candidates = {at->second};
  }
  const auto unclaimed = index.unclaimed.find(storage.meta.name);
  if (delayed.candidates.empty() && unclaimed != index.unclaimed.end()) {
    for (const Volume* volume : unclaimed->second) {
      if (volume->is_free_for(claim) && !taken_.contains(volume)) delayed.candidates.push_back(volume);
    }
  }
  for (const Volume* volume : delayed.candidates) delayed.reached |= nodes_reached_by(*volume);
  return delayed;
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
        sorted.delayed.push_back(find_candidates(*claim, *storage));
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
  const auto& rooms = catalog_.derived<StorageIndex>().rooms;
  const auto of_class = rooms.find(storage.meta.name);
  if (of_class == rooms.end()) return nullptr;
  const auto found = std::ranges::find_if(of_class->second, [&](const StorageIndex::Room& room) {
    return room.nodes.test(node) && *room.capacity->largest_volume >= claim.spec.size;
  });
  return found != of_class->second.end() ? found->capacity : nullptr;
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
    const std::string_view selected = selected_node(*delayed.claim);
    if (selected.empty()) continue;
    if (const Binding* binding = binding_of(*delayed.claim); binding != nullptr && binding->topology) {
      if (!catalog_.node(node).meta.labels.includes(*binding->topology)) return {.is_out_of_reach = true};
      continue;
    }
    if (selected != catalog_.node_name(node)) return {.lacks_volumes = true};
    to_provision.push_back(&delayed);
  }
  for (const Delayed& delayed : claims.delayed) {
    if (!selected_node(*delayed.claim).empty()) continue;
    const auto is_usable = [&](const Volume* volume) {
      return nodes_reached_by(*volume).test(node) &&
             std::ranges::none_of(plan.bindings, [&](const auto& binding) { return binding.second == volume; });
    };
    const auto found =
        delayed.reached.test(node) ? std::ranges::find_if(delayed.candidates, is_usable) : delayed.candidates.end();
    if (found != delayed.candidates.end()) {
      plan.bindings.emplace_back(delayed.claim, *found);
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
    if (volume != nullptr) taken_.insert(volume);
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
}

void VolumeBinder::revert(PodId pod) {
  for (const Claim* claim : claims_of(pod)) {
    const auto at = bindings_.find(claim);
    if (at == bindings_.end() || at->second.pod != pod) continue;
    taken_.erase(at->second.volume);
    bindings_.erase(at);
  }
}

}  // namespace koord::sim
