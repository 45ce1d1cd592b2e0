#include <nlohmann/json.hpp>

#include "base/timestamp.hpp"
#include "sim/plugins/volumes/volume_binder.hpp"
#include "sim/state/parts.hpp"

namespace koord::sim::state {
namespace {

constexpr std::string_view storage_group = "storage.k8s.io/v1";

/// What the specs of claims and volumes have in common.
template <typename Spec>
Json modes_of(const Spec& spec) {
  Json modes{{"accessModes", Json::array()}, {"volumeMode", spec.is_block ? "Block" : "Filesystem"}};
  for_each_bit(0, spec.access_modes,
               [&](std::uint32_t mode) { modes["accessModes"].push_back(kube::access_mode_names[mode]); });
  if (!spec.attributes_class.empty()) modes["volumeAttributesClassName"] = spec.attributes_class;
  return modes;
}

Json spec_of(const kube::ClaimSpec& claim) {
  Json spec = modes_of(claim);
  spec["resources"]["requests"]["storage"] = claim.size.text();
  if (!claim.selector.is_null) spec["selector"]["matchExpressions"] = json_of(claim.selector.requirements);
  return spec;
}

Json spec_of(const kube::PersistentVolume& volume) {
  Json spec = modes_of(volume);
  spec["capacity"]["storage"] = volume.size.text();
  spec["storageClassName"] = volume.storage_class;
  spec["csi"] = {{"driver", volume.csi_driver}, {"volumeHandle", volume.csi_handle}};
  if (volume.node_affinity) spec["nodeAffinity"]["required"] = json_of(*volume.node_affinity);
  return spec;
}

void add_claim(StateList& list, const kube::VolumeClaim& claim, const VolumeBinder* binder) {
  const VolumeBinder::Binding* binding = binder != nullptr ? binder->binding_of(claim) : nullptr;
  Json patch{{"spec", claim.meta.document.root() ? Json::object() : spec_of(claim.spec)}};
  if (claim.spec.storage_class) patch["spec"]["storageClassName"] = *claim.spec.storage_class;
  const std::string_view volume_name = binder != nullptr ? binder->volume_name(claim) : claim.spec.volume_name;
  if (!volume_name.empty()) patch["spec"]["volumeName"] = volume_name;
  if (claim.is_bound() || (binding != nullptr && binding->volume != nullptr)) {
    patch["metadata"]["annotations"][kube::bind_completed_annotation] = "yes";
    if (!claim.lost) patch["status"]["phase"] = "Bound";
  } else if (binding != nullptr) {
    patch["metadata"]["annotations"][kube::selected_node_annotation] = binder->selected_node(claim);
  } else if (claim.meta.is_raw()) {
    // It stays a manifest, so that the volume controller acts on it again in the next run.
    patch["metadata"]["uid"] = nullptr;
  }
  list.add({"v1", "PersistentVolumeClaim"}, claim.meta, patch);
}

/// `claim` is null if none is bound to it.
void add_volume(StateList& list, const kube::PersistentVolume& volume, const kube::VolumeClaim* claim,
                const Scheduler& run) {
  const bool is_released = claim != nullptr && is_collected(claim->meta, run);
  const bool was_provisioned = !volume.meta.document.root();
  if (is_released && was_provisioned) return;
  Json patch{{"spec", was_provisioned ? spec_of(volume) : Json::object()}};
  if (claim != nullptr) {
    patch["spec"]["claimRef"] = {{"namespace", claim->meta.ns},
                                 {"name", claim->meta.name},
                                 {"uid", kube::uid_or_stand_in(claim->meta, "PersistentVolumeClaim")}};
    patch["status"]["phase"] = is_released ? "Released" : "Bound";
  }
  list.add({"v1", "PersistentVolume"}, volume.meta, patch);
}

/// Of several default classes the newest wins, and a manifest is newer than all that a dump holds.
void add_storage_classes(StateList& list, const kube::Inventory& inventory) {
  std::int64_t newest = -1;
  for (const kube::StorageClass& storage : inventory.storage_classes) {
    if (!storage.meta.is_raw()) newest = std::max(newest, storage.meta.created);
  }
  for (const kube::StorageClass& storage : inventory.storage_classes) {
    Json patch = Json::object();
    if (storage.meta.is_raw()) patch["metadata"]["creationTimestamp"] = timestamp_text(newest + 1);
    list.add({storage_group, "StorageClass"}, storage.meta, patch);
  }
}

}  // namespace

void add_storage(StateList& list, const Scheduler& run) {
  const kube::Inventory& inventory = run.catalog().inventory();
  add_storage_classes(list, inventory);
  add_unchanged(list, {storage_group, "CSIDriver"}, inventory.csi_drivers);
  add_unchanged(list, {storage_group, "CSINode"}, inventory.csi_nodes);
  add_unchanged(list, {storage_group, "CSIStorageCapacity"}, inventory.storage_capacities);
  add_unchanged(list, {storage_group, "VolumeAttachment"}, inventory.attachments);
  const auto* binder = run.world().shared_if_made<VolumeBinder>();
  std::map<std::string_view, const kube::VolumeClaim*> claims_by_volume;
  for (const kube::VolumeClaim& claim : inventory.volume_claims) {
    if (!is_collected(claim.meta, run)) add_claim(list, claim, binder);
    if (claim.is_bound()) {
      const kube::PersistentVolume* volume = inventory.volumes.find(claim.spec.volume_name);
      if (volume != nullptr && volume->is_reserved_for(claim)) claims_by_volume[volume->meta.name] = &claim;
    } else if (binder != nullptr && binder->binding_of(claim) != nullptr) {
      claims_by_volume[binder->volume_name(claim)] = &claim;
    }
  }
  for (const kube::PersistentVolume& volume : inventory.volumes) {
    add_volume(list, volume, claims_by_volume[volume.meta.name], run);
  }
}

}  // namespace koord::sim::state
