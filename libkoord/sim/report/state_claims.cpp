// The volumes and devices of a written state.
#include "base/timestamp.hpp"
#include "kube/write/encode.hpp"
#include "kube/write/encode_spec.hpp"
#include "sim/plugins/devices/device_manager.hpp"
#include "sim/plugins/volumes/volume_binder.hpp"
#include "sim/report/state_parts.hpp"

namespace koord::sim::state {
namespace {

using kube::encoding::put_text;

constexpr std::string_view storage_group = "storage.k8s.io/v1", device_group = "resource.k8s.io/v1";

/// The garbage collector deletes a claim with the pod that it was made for.
bool is_collected(const kube::Meta& claim, const Scheduler& run) {
  if (claim.controller.kind != "Pod") return false;
  const PodId owner = run.catalog().find_pod(claim.ns, claim.controller.name);
  return owner != no_pod && !pod_remains(owner, run);
}

void put_expressions(doc::Writer& out, std::string_view key, const kube::Requirements& requirements) {
  if (requirements.empty()) return;
  out.key(key).begin_array();
  for (const kube::Requirement& requirement : requirements) {
    out.begin_object().member("key", requirement.key);
    out.member("operator", kube::Requirement::operator_names[static_cast<int>(requirement.op)]);
    if (!requirement.values.empty()) out.array_member("values", requirement.values);
    out.end();
  }
  out.end();
}

void put_node_selector(doc::Writer& out, std::string_view key, const kube::NodeSelector& selector) {
  out.key(key).begin_object().key("nodeSelectorTerms").begin_array();
  for (const kube::NodeTerm& term : selector.terms) {
    put_expressions(out.begin_object(), "matchExpressions", term.expressions);
    put_expressions(out, "matchFields", term.fields);
    out.end();
  }
  out.end().end();
}

/// What the specs of claims and volumes have in common.
template <typename Spec>
void put_modes(doc::Writer& out, const Spec& spec) {
  out.key("accessModes").begin_array();
  for_each_bit(0, spec.access_modes, [&](std::uint32_t mode) { out.value(kube::access_mode_names[mode]); });
  out.end().member("volumeMode", spec.is_block ? "Block" : "Filesystem");
  put_text(out, "volumeAttributesClassName", spec.attributes_class);
}

void write_volume_claim(doc::Writer& out, const kube::VolumeClaim& claim, const VolumeBinder* binder) {
  const VolumeBinder::Binding* binding = binder != nullptr ? binder->binding_of(claim) : nullptr;
  const bool is_bound = claim.is_bound() || (binding != nullptr && binding->volume != nullptr);
  const auto metadata = [&](doc::Writer& patch) {
    if (!is_bound && binding == nullptr) return;
    patch.key("annotations").begin_object();
    if (is_bound) {
      patch.member(kube::bind_completed_annotation, "yes");
    } else {
      patch.member(kube::selected_node_annotation, binder->selected_node(claim));
    }
    patch.end();
  };
  const auto body = [&](doc::Writer& patch) {
    const kube::ClaimSpec& spec = claim.spec;
    patch.key("spec").begin_object();
    if (!claim.meta.document.root()) {
      put_modes(patch, spec);
      patch.key("resources").begin_object().key("requests").begin_object().member("storage", spec.size.text());
      patch.end().end();
      if (!spec.selector.is_null) {
        put_expressions(patch.key("selector").begin_object(), "matchExpressions", spec.selector.requirements);
        patch.end();
      }
    }
    if (spec.storage_class) patch.member("storageClassName", *spec.storage_class);
    put_text(patch, "volumeName", binder != nullptr ? binder->volume_name(claim) : spec.volume_name);
    patch.end();
    if (is_bound && !claim.lost) patch.key("status").begin_object().member("phase", "Bound").end();
  };
  write_edited(out, {"v1", "PersistentVolumeClaim"}, claim.meta,
               {.stays_raw = !is_bound && binding == nullptr, .metadata = metadata, .body = body});
}

void put_provisioned_spec(doc::Writer& out, const kube::PersistentVolume& volume) {
  put_modes(out, volume);
  out.key("capacity").begin_object().member("storage", volume.size.text()).end();
  out.member("storageClassName", volume.storage_class);
  out.key("csi").begin_object().member("driver", volume.csi_driver).member("volumeHandle", volume.csi_handle).end();
  if (!volume.node_affinity) return;
  put_node_selector(out.key("nodeAffinity").begin_object(), "required", *volume.node_affinity);
  out.end();
}

void write_volume(doc::Writer& out, const kube::PersistentVolume& volume, const kube::VolumeClaim* claim,
                  const Scheduler& run) {
  const bool is_released = claim != nullptr && is_collected(claim->meta, run);
  const bool was_provisioned = !volume.meta.document.root();
  if (is_released && was_provisioned) return;
  const auto body = [&](doc::Writer& patch) {
    patch.key("spec").begin_object();
    if (was_provisioned) put_provisioned_spec(patch, volume);
    if (claim == nullptr) return (void)patch.end();
    patch.key("claimRef").begin_object().member("namespace", claim->meta.ns).member("name", claim->meta.name);
    patch.member("uid", kube::uid_or_stand_in(claim->meta, "PersistentVolumeClaim")).end().end();
    patch.key("status").begin_object().member("phase", is_released ? "Released" : "Bound").end();
  };
  write_edited(out, {"v1", "PersistentVolume"}, volume.meta, {.body = body});
}

/// Of several default classes the newest wins, and a manifest is newer than all that a dump holds.
void write_storage_classes(doc::Writer& out, const kube::Inventory& inventory) {
  std::int64_t newest = -1;
  for (const kube::StorageClass& storage : inventory.storage_classes) {
    if (!storage.meta.is_raw()) newest = std::max(newest, storage.meta.created);
  }
  for (const kube::StorageClass& storage : inventory.storage_classes) {
    write_edited(out, {storage_group, "StorageClass"}, storage.meta, {.metadata = [&](doc::Writer& patch) {
                   if (storage.meta.is_raw()) patch.member("creationTimestamp", timestamp_text(newest + 1));
                 }});
  }
}

void put_allocation(doc::Writer& out, const kube::DeviceAllocation& allocation) {
  out.key("allocation").begin_object().key("devices").begin_object().key("results").begin_array();
  for (const kube::DeviceAllocation::Result& result : allocation.results) {
    out.begin_object().member("request", result.request).member("driver", result.driver);
    out.member("pool", result.pool).member("device", result.device);
    if (result.admin_access) out.member("adminAccess", true);
    out.end();
  }
  out.end().end();
  allocation.nodes ? put_node_selector(out, "nodeSelector", *allocation.nodes) : (void)out.key("nodeSelector").null();
  out.end();
}

void put_users(doc::Writer& out, const kube::ResourceClaim& claim, const std::vector<std::string>& users,
               const Catalog& catalog) {
  out.key("reservedFor").begin_array();
  for (const std::string& user : users) {
    const std::size_t slash = user.find('/');
    out.begin_object().member("resource", slash == std::string::npos ? "pods" : user.substr(0, slash));
    out.member("name", user.substr(slash + 1));
    if (const PodId pod = catalog.find_pod(claim.meta.ns, user); pod != no_pod) {
      out.member("uid", kube::uid_or_stand_in(catalog.pod(pod).meta, "Pod"));
    }
    out.end();
  }
  out.end();
}

/// The manager is made when a pending pod first needs it. Until then, claims only lose the pods that are gone.
DeviceManager::Status final_status(const kube::ResourceClaim& claim, const Scheduler& run) {
  if (const auto* manager = run.world().shared_if_made<DeviceManager>()) return manager->status_of(claim);
  DeviceManager::Status status{claim.allocation, claim.reserved_for};
  const std::size_t gone = std::erase_if(status.reserved_for, [&](const std::string& name) {
    const PodId pod = run.catalog().find_pod(claim.meta.ns, name);
    return pod != no_pod && !pod_remains(pod, run);
  });
  return gone > 0 && status.reserved_for.empty() ? DeviceManager::Status() : status;
}

void write_device_claim(doc::Writer& out, const kube::ResourceClaim& claim, const Scheduler& run) {
  const DeviceManager::Status status = final_status(claim, run);
  const auto body = [&](doc::Writer& patch) {
    for (const kube::ResourceClaimTemplate& model : run.catalog().inventory().claim_templates) {
      if (model.spec == claim.spec) patch.member("spec", model.meta.document.root()["spec"]["spec"].value());
    }
    if (!status.allocation) return (void)patch.key("status").null();
    put_allocation(patch.key("status").begin_object(), *status.allocation);
    put_users(patch, claim, status.reserved_for, run.catalog());
    patch.end();
  };
  write_edited(out, {device_group, "ResourceClaim"}, claim.meta, {.body = body});
}

}  // namespace

void write_storage(doc::Writer& out, const Scheduler& run) {
  const kube::Inventory& inventory = run.catalog().inventory();
  write_storage_classes(out, inventory);
  write_unchanged(out, {storage_group, "CSIDriver"}, inventory.csi_drivers);
  write_unchanged(out, {storage_group, "CSINode"}, inventory.csi_nodes);
  write_unchanged(out, {storage_group, "CSIStorageCapacity"}, inventory.storage_capacities);
  write_unchanged(out, {storage_group, "VolumeAttachment"}, inventory.attachments);
  const auto* binder = run.world().shared_if_made<VolumeBinder>();
  std::map<std::string_view, const kube::VolumeClaim*> claims_by_volume;
  for (const kube::VolumeClaim& claim : inventory.volume_claims) {
    if (!is_collected(claim.meta, run)) write_volume_claim(out, claim, binder);
    if (claim.is_bound()) {
      const kube::PersistentVolume* volume = inventory.volumes.find(claim.spec.volume_name);
      if (volume != nullptr && volume->is_reserved_for(claim)) claims_by_volume[volume->meta.name] = &claim;
    } else if (binder != nullptr && binder->binding_of(claim) != nullptr) {
      claims_by_volume[binder->volume_name(claim)] = &claim;
    }
  }
  for (const kube::PersistentVolume& volume : inventory.volumes) {
    write_volume(out, volume, claims_by_volume[volume.meta.name], run);
  }
}

void write_devices(doc::Writer& out, const Scheduler& run) {
  const kube::Inventory& inventory = run.catalog().inventory();
  write_unchanged(out, {device_group, "DeviceClass"}, inventory.device_classes);
  write_unchanged(out, {device_group, "ResourceSlice"}, inventory.resource_slices);
  write_unchanged(out, {device_group, "ResourceClaimTemplate"}, inventory.claim_templates);
  for (const kube::ResourceClaim& claim : inventory.resource_claims) {
    if (!is_collected(claim.meta, run)) write_device_claim(out, claim, run);
  }
}

}  // namespace koord::sim::state
