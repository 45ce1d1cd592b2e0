#include <nlohmann/json.hpp>

#include "base/timestamp.hpp"
#include "kube/controllers/claims.hpp"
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

/// `volume_name` is empty unless it is bound.
void add_claim(StateList& list, const kube::VolumeClaim& claim, std::string_view volume_name,
               const VolumeBinder* binder) {
  Json patch{{"spec", claim.meta.document.root() ? Json::object() : spec_of(claim.spec)}};
  if (claim.spec.storage_class) patch["spec"]["storageClassName"] = *claim.spec.storage_class;
  if (claim.expands_to) patch["spec"]["resources"]["requests"]["storage"] = claim.expands_to->size.text();
  const bool is_made_again = binder != nullptr && binder->was_unbound(claim);
  if (is_made_again) {
    patch["spec"]["volumeName"] = nullptr;
    patch["status"] = nullptr;
    patch["metadata"]["annotations"] = {{kube::bind_completed_annotation, nullptr},
                                        {kube::selected_node_annotation, nullptr}};
  }
  if (!volume_name.empty()) {
    patch["spec"]["volumeName"] = volume_name;
    patch["metadata"]["annotations"][kube::bind_completed_annotation] = "yes";
    if (!claim.lost) patch["status"]["phase"] = "Bound";
  } else if (binder != nullptr && binder->binding_of(claim) != nullptr) {
    patch["metadata"]["annotations"][kube::selected_node_annotation] = binder->selected_node(claim);
  } else if (claim.meta.is_raw() || is_made_again) {
    // It stays a manifest, so that the volume controller acts on it again in the next run.
    patch["metadata"]["uid"] = nullptr;
  }
  list.add({"v1", "PersistentVolumeClaim"}, claim.meta, patch);
}

/// A claim that has, or had, a volume.
struct Holder {
  const kube::VolumeClaim* claim = nullptr;
  bool is_deleted = false;
};

void add_volume(StateList& list, const kube::PersistentVolume& volume, Holder holder) {
  const bool was_provisioned = !volume.meta.document.root();
  if (was_provisioned && (holder.claim == nullptr || holder.is_deleted)) return;
  Json patch{{"spec", was_provisioned ? spec_of(volume) : Json::object()}};
  if (holder.claim != nullptr) {
    const kube::Meta& claim = holder.claim->meta;
    patch["spec"]["claimRef"] = {
        {"namespace", claim.ns}, {"name", claim.name}, {"uid", kube::uid_or_stand_in(claim, "PersistentVolumeClaim")}};
    patch["status"]["phase"] = holder.is_deleted ? "Released" : "Bound";
  }
  list.add({"v1", "PersistentVolume"}, volume.meta, patch);
}

/// The volume that was made for the claim in this run, if it is known which nodes reach it.
std::optional<kube::PersistentVolume> provisioned_for(const kube::VolumeClaim& claim, const VolumeBinder* binder,
                                                      const kube::Inventory& inventory) {
  const VolumeBinder::Binding* binding = binder != nullptr ? binder->binding_of(claim) : nullptr;
  if (binding == nullptr || !binding->topology) return std::nullopt;
  kube::PersistentVolume volume = kube::provisioned_volume(claim, *inventory.storage_classes.find(claim.class_name()));
  volume.node_affinity = kube::nodes_labelled(*binding->topology);
  while (inventory.volumes.find(volume.meta.name) != nullptr) volume.meta.name += "x";
  volume.csi_handle = volume.meta.name;
  return volume;
}

void add_claims_and_volumes(StateList& list, const Engine& run) {
  const kube::Inventory& inventory = run.catalog().inventory();
  const auto* binder = run.scheduler().world().shared_if_made<VolumeBinder>();
  std::map<std::string_view, Holder> holders;  // by volume
  for (const kube::VolumeClaim& claim : inventory.volume_claims) {
    const bool exists = run.api().exists(claim) && !is_collected(claim.meta, run);
    const bool was_unbound = binder != nullptr && binder->was_unbound(claim);
    if (const kube::PersistentVolume* volume = inventory.volumes.find(claim.spec.volume_name)) {
      const bool was_made = !claim.planned || exists || was_unbound;
      if (was_made && claim.is_bound() && volume->is_reserved_for(claim))
        holders[volume->meta.name] = {&claim, !exists || was_unbound};
    }
    const VolumeBinder::Binding* binding = binder != nullptr ? binder->binding_of(claim) : nullptr;
    if (binding != nullptr && binding->volume != nullptr) holders[binding->volume->meta.name] = {&claim, !exists};
    if (!exists) continue;
    if (const std::optional<kube::PersistentVolume> made = provisioned_for(claim, binder, inventory)) {
      add_claim(list, claim, made->meta.name, binder);
      add_volume(list, *made, {&claim});
    } else if (binding != nullptr) {
      add_claim(list, claim, binder->volume_name(claim), binder);
    } else {
      add_claim(list, claim, claim.is_bound() && !was_unbound ? std::string_view(claim.spec.volume_name) : "", binder);
    }
  }
  for (const kube::PersistentVolume& volume : inventory.volumes) add_volume(list, volume, holders[volume.meta.name]);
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

void add_storage(StateList& list, const Engine& run) {
  const kube::Inventory& inventory = run.catalog().inventory();
  add_storage_classes(list, inventory);
  add_unchanged(list, {storage_group, "CSIDriver"}, inventory.csi_drivers);
  for (const kube::CsiNode& drivers : inventory.csi_nodes) {
    if (!has_not_joined(drivers.meta.name, run)) list.add({storage_group, "CSINode"}, drivers.meta);
  }
  add_unchanged(list, {storage_group, "CSIStorageCapacity"}, inventory.storage_capacities);
  add_unchanged(list, {storage_group, "VolumeAttachment"}, inventory.attachments);
  add_claims_and_volumes(list, run);
}

}  // namespace koord::sim::state
