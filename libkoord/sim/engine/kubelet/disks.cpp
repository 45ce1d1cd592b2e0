#include "sim/engine/kubelet/disks.hpp"

#include <map>

namespace koord::sim {
namespace {

/// A driver needs its disks attached unless its CSIDriver says otherwise.
bool attaches(std::string_view driver, const kube::Inventory& inventory) {
  const kube::CsiDriver* object = inventory.csi_drivers.find(driver);
  return object == nullptr || object->requires_attach;
}

bool is_exclusive(const kube::VolumeClaim& claim, const kube::Inventory& inventory) {
  const kube::AccessModes shared = kube::read_only_many | kube::read_write_many;
  if (const kube::PersistentVolume* volume = inventory.volumes.find(claim.spec.volume_name)) {
    if ((volume->access_modes & shared) != 0) return false;
    if (volume->disk) return volume->disk->source != "azureFile";
    return kube::is_csi_driver_name(volume->csi_driver) && attaches(volume->csi_driver, inventory);
  }
  const kube::StorageClass* storage = inventory.storage_classes.find(claim.class_name());
  if (storage == nullptr || (claim.spec.access_modes & shared) != 0) return false;
  const std::string_view driver = storage->csi_driver();
  return !driver.empty() && attaches(driver, inventory);
}

}  // namespace

ExclusiveDisks::ExclusiveDisks(const Catalog& catalog) {
  const kube::Inventory& inventory = catalog.inventory();
  if (inventory.volume_claims.empty()) return;
  std::map<std::uint32_t, std::vector<ClassId>> users;  // by the claim's position
  for (const PodClass& pod_class : catalog.classes()) {
    for (const kube::Volume& volume : pod_class.spec->volumes) {
      if (volume.claim.empty()) continue;
      if (const auto claim = inventory.volume_claims.index_of(pod_class.meta->ns, volume.claim))
        users[*claim].push_back(pod_class.id);
    }
  }
  // `by_class_` points into it.
  disks_.reserve(users.size());
  for (const auto& [position, classes] : users) {
    const bool has_one_pod = classes.size() == 1 && catalog.classes()[classes.front()].pods.size() == 1;
    if (has_one_pod || !is_exclusive(inventory.volume_claims[position], inventory)) continue;
    Disk& disk = disks_.emplace_back(Disk{&inventory.volume_claims[position]});
    for (const ClassId id : classes) {
      std::ranges::copy(catalog.classes()[id].pods, std::back_inserter(disk.pods));
      by_class_[id].push_back(&disk);
    }
  }
}

std::span<const ExclusiveDisks::Disk* const> ExclusiveDisks::of(ClassId id) const {
  const auto disks = by_class_.find(id);
  return disks != by_class_.end() ? std::span(disks->second) : std::span<const Disk* const>();
}

}  // namespace koord::sim
