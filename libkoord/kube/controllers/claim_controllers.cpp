#include <fmt/core.h>

#include <bit>
#include <unordered_map>

#include "kube/controllers/controllers.hpp"

namespace koord::kube {
namespace {

Meta owned_by(const Pod& pod, std::string name) {
  return {.name = std::move(name),
          .ns = pod.meta.ns,
          .controller = {"v1", "Pod", pod.meta.name},
          .source = pod.meta.source};
}

void make_device_claim(Pod& pod, const ClaimReference& reference, Inventory& inventory) {
  if (reference.claim_template.empty()) return;
  if (const std::string* made = pod.extras().generated_claims.find(reference.name)) {
    if (made->empty() || inventory.resource_claims.find(pod.meta.ns, *made) != nullptr) return;
  }
  const ResourceClaimTemplate* model = inventory.claim_templates.find(pod.meta.ns, reference.claim_template);
  if (model == nullptr) return;
  std::string name = fmt::format("{}-{}", pod.meta.name, reference.name);
  while (inventory.resource_claims.find(pod.meta.ns, name) != nullptr) name += "x";
  pod.change_extras().generated_claims.set(reference.name, name);
  inventory.resource_claims.add({owned_by(pod, name), model->spec});
}

const StorageClass* default_class(const Inventory& inventory) {
  const StorageClass* best = nullptr;
  // A manifest is applied after all that a dump holds.
  const auto rank = [](const StorageClass& storage) {
    return storage.meta.is_raw() ? INT64_MAX : storage.meta.created;
  };
  for (const StorageClass& storage : inventory.storage_classes) {
    if (!storage.is_default()) continue;
    if (best == nullptr || rank(storage) > rank(*best) ||
        (rank(storage) == rank(*best) && storage.meta.name < best->meta.name)) {
      best = &storage;
    }
  }
  return best;
}

class VolumeController {
 public:
  explicit VolumeController(Inventory& inventory) : inventory_(inventory) {
    for (PersistentVolume& volume : inventory.volumes) {
      if (!volume.claim_key.empty()) {
        reserved_.emplace(volume.claim_key, &volume);
      } else if (volume.available) {
        unclaimed_.push_back(&volume);
      }
    }
  }

  void bind_if_possible(VolumeClaim& claim) {
    if (!claim.spec.volume_name.empty()) {
      PersistentVolume* named = inventory_.volumes.find(claim.spec.volume_name);
      if (named != nullptr && (named->is_reserved_for(claim) || (named->claim_key.empty() && named->suits(claim)))) {
        bind(claim, *named);
      }
      return;
    }
    if (const auto at = reserved_.find(claim.meta.key()); at != reserved_.end()) {
      if (at->second->is_reserved_for(claim) && at->second->size >= claim.spec.size) return bind(claim, *at->second);
    }
    const StorageClass* storage = inventory_.storage_classes.find(claim.class_name());
    if (storage != nullptr && storage->waits_for_consumer) return;
    if (PersistentVolume* smallest = smallest_free_for(claim)) return bind(claim, *smallest);
    if (storage != nullptr && storage->can_provision()) provision(claim, *storage);
  }

 private:
  PersistentVolume* smallest_free_for(const VolumeClaim& claim) const {
    // Volumes with fewer access modes are used up first.
    const auto rank = [](const PersistentVolume* of) { return std::pair(std::popcount(of->access_modes), of->size); };
    PersistentVolume* best = nullptr;
    for (PersistentVolume* volume : unclaimed_) {
      if (volume->is_free_for(claim) && (best == nullptr || rank(volume) < rank(best))) best = volume;
    }
    return best;
  }

  static void link(VolumeClaim& claim, PersistentVolume& volume) {
    claim.spec.volume_name = volume.meta.name;
    claim.meta.annotations.set(bind_completed_annotation, "yes");
    volume.claim_key = claim.meta.key();
    volume.available = false;
  }

  void bind(VolumeClaim& claim, PersistentVolume& volume) {
    link(claim, volume);
    inventory_.notes.assume("claim-bound", fmt::format("PersistentVolumeClaim {} is taken as bound to volume {}",
                                                       claim.meta.key(), volume.meta.name));
  }

  void provision(VolumeClaim& claim, const StorageClass& storage) {
    PersistentVolume volume = provisioned_volume(claim, storage);
    while (inventory_.volumes.find(volume.meta.name) != nullptr) volume.meta.name += "x";
    link(claim, inventory_.volumes.add(std::move(volume)));
    inventory_.notes.assume(
        "volume-provisioned",
        fmt::format("PersistentVolumeClaim {} is taken as provisioned by {}, and reachable from {}", claim.meta.key(),
                    storage.provisioner, storage.allowed_topologies ? "all of its allowed topologies" : "every node"));
  }

  Inventory& inventory_;
  std::unordered_map<std::string, PersistentVolume*> reserved_;
  std::vector<PersistentVolume*> unclaimed_;
};

}  // namespace

PersistentVolume provisioned_volume(const VolumeClaim& claim, const StorageClass& storage) {
  const std::string name = fmt::format("pvc-{}.{}", claim.meta.ns, claim.meta.name);
  const std::string_view migrated = InTreeDisk::driver_of(storage.provisioner);
  return {.meta = {.name = name, .source = claim.meta.source},
          .size = claim.spec.size,
          .access_modes = claim.spec.access_modes,
          .storage_class = storage.meta.name,
          .attributes_class = claim.spec.attributes_class,
          .is_block = claim.spec.is_block,
          .claim_key = claim.meta.key(),
          .node_affinity = storage.allowed_topologies,
          .csi_driver = migrated.empty() ? storage.provisioner : std::string(migrated),
          .csi_handle = name};
}

void make_pod_claims(Inventory& inventory) {
  for (Pod& pod : inventory.pods) {
    if (pod.finished || pod.meta.terminating || !(pod.meta.is_raw() || pod.node_name.empty())) continue;
    for (const Volume& volume : pod.spec->volumes) {
      if (!volume.ephemeral) continue;
      std::string name = volume.claim_in(pod.meta.name);
      if (inventory.volume_claims.find(pod.meta.ns, name) != nullptr) continue;
      inventory.volume_claims.add({owned_by(pod, std::move(name)), *volume.ephemeral});
    }
    for (const ClaimReference& reference : pod.spec->resource_claims) make_device_claim(pod, reference, inventory);
  }
}

void bind_volume_claims(Inventory& inventory) {
  const StorageClass* fallback = default_class(inventory);
  VolumeController controller(inventory);
  for (VolumeClaim& claim : inventory.volume_claims) {
    // A dumped claim that is unbound has had its chance: whatever holds it back there would here too.
    if (!claim.meta.is_raw()) continue;
    if (!claim.spec.storage_class && fallback != nullptr) claim.spec.storage_class = fallback->meta.name;
    if (!claim.is_bound()) controller.bind_if_possible(claim);
  }
}

}  // namespace koord::kube
