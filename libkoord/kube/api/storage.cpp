#include "kube/api/storage.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace koord::kube {
namespace {

constexpr std::string_view class_annotation = "volume.beta.kubernetes.io/storage-class";

NodeTerm decode_topology_term(const doc::Field& term) {
  return {doc::decode_each(term["matchLabelExpressions"], [](const doc::Field& expression) {
    return Requirement{std::string(expression["key"].string()), Requirement::Operator::in,
                       expression["values"].strings()};
  })};
}

}  // namespace

VolumeClaim VolumeClaim::decode(const doc::Field& object, Notes& notes) {
  VolumeClaim claim{decode_meta(object, "PersistentVolumeClaim", notes), ClaimSpec::decode(object["spec"]),
                    object["status"]["phase"].string("") == "Lost"};
  if (const std::string* name = claim.meta.annotations.find(class_annotation)) claim.spec.storage_class = *name;
  if (const doc::Field capacity = object["status"]["capacity"]["storage"]) claim.capacity = capacity.quantity();
  claim.names_volume_mode = static_cast<bool>(object["spec"]["volumeMode"]);
  return claim;
}

PersistentVolume PersistentVolume::decode(const doc::Field& object, Notes& notes) {
  const doc::Field spec = object["spec"], reference = spec["claimRef"];
  PersistentVolume volume{.meta = decode_meta(object, "PersistentVolume", notes),
                          .size = spec["capacity"]["storage"].quantity(),
                          .access_modes = decode_access_modes(spec["accessModes"]),
                          .storage_class = spec["storageClassName"].text(),
                          .attributes_class = spec["volumeAttributesClassName"].text(),
                          .is_block = spec["volumeMode"].choice({"Filesystem", "Block"}, 0) == 1,
                          // The volume controller makes a new volume Available at once.
                          .available = object["status"]["phase"].string("Available") == "Available",
                          .claim_uid = reference["uid"].text(),
                          .node_affinity = NodeSelector::decode(spec["nodeAffinity"]["required"]),
                          .csi_driver = spec["csi"]["driver"].text(),
                          .csi_handle = spec["csi"]["volumeHandle"].text(),
                          .disk = InTreeDisk::decode(spec)};
  if (reference) volume.claim_key = reference["namespace"].text() + "/" + reference["name"].text();
  if (const std::string* name = volume.meta.annotations.find(class_annotation)) volume.storage_class = *name;
  return volume;
}

bool PersistentVolume::suits(const VolumeClaim& claim) const {
  return size >= claim.spec.size && is_block == claim.spec.is_block && !meta.terminating &&
         attributes_class == claim.spec.attributes_class && storage_class == claim.class_name();
}

bool PersistentVolume::is_reserved_for(const VolumeClaim& claim) const {
  return !claim_key.empty() && claim_key == claim.meta.key() && (claim_uid.empty() || claim_uid == claim.meta.uid);
}

bool PersistentVolume::is_free_for(const VolumeClaim& claim) const {
  return claim_key.empty() && available && (claim.spec.access_modes & ~access_modes) == 0 && suits(claim) &&
         (claim.spec.selector.is_null || claim.spec.selector.matches(meta.labels));
}

StorageClass StorageClass::decode(const doc::Field& object, Notes& notes) {
  StorageClass storage{decode_meta(object, "StorageClass", notes), std::string(object["provisioner"].string()),
                       object["volumeBindingMode"].choice({"Immediate", "WaitForFirstConsumer"}, 0) == 1};
  if (const doc::Field terms = object["allowedTopologies"]; !terms.items().empty()) {
    storage.allowed_topologies = NodeSelector{doc::decode_each(terms, decode_topology_term)};
  }
  // The first snapshots left this out, with reclaimPolicy, which an API server always fills in.
  storage.may_allow_expansion =
      object["allowVolumeExpansion"].boolean(!storage.meta.is_raw() && !object["reclaimPolicy"]);
  return storage;
}

bool StorageClass::is_default() const {
  return meta.annotations["storageclass.kubernetes.io/is-default-class"] == "true" ||
         meta.annotations["storageclass.beta.kubernetes.io/is-default-class"] == "true";
}

std::string_view StorageClass::csi_driver() const {
  return is_csi_driver_name(provisioner) ? std::string_view(provisioner) : InTreeDisk::driver_of(provisioner);
}

CsiNode CsiNode::decode(const doc::Field& object, Notes& notes) {
  CsiNode node{decode_meta(object, "CSINode", notes)};
  for (const doc::Field driver : object["spec"]["drivers"].items()) {
    node.topology_keys[driver["name"].text()] = driver["topologyKeys"].strings();
    if (const doc::Field count = driver["allocatable"]["count"]) {
      node.limits.emplace_back(driver["name"].string(), count.integer_in(0, INT32_MAX));
    }
  }
  return node;
}

/// Follows isCSIMigrationOn in pkg/scheduler/framework/plugins/nodevolumelimits/utils.go.
bool CsiNode::has_migrated(std::string_view in_tree_plugin) const {
  // One without a name stands for a node that has no CSINode.
  if (meta.name.empty()) return false;
  if (is_one_of(in_tree_plugin, {"kubernetes.io/aws-ebs", "kubernetes.io/azure-disk", "kubernetes.io/cinder",
                                 "kubernetes.io/gce-pd"})) {
    return true;
  }
  const auto plugins = split(meta.annotations["storage.alpha.kubernetes.io/migrated-plugins"], ",");
  return std::find(plugins.begin(), plugins.end(), in_tree_plugin) != plugins.end();
}

CsiDriver CsiDriver::decode(const doc::Field& object, Notes& notes) {
  return {decode_meta(object, "CSIDriver", notes), object["spec"]["storageCapacity"].boolean(false),
          object["spec"]["attachRequired"].boolean(true),
          object["spec"]["preventPodSchedulingIfMissing"].boolean(false)};
}

StorageCapacity StorageCapacity::decode(const doc::Field& object, Notes& notes) {
  StorageCapacity capacity{decode_meta(object, "CSIStorageCapacity", notes),
                           std::string(object["storageClassName"].string()),
                           LabelSelector::decode(object["nodeTopology"])};
  for (const doc::Field size : {object["capacity"], object["maximumVolumeSize"]}) {
    if (size) capacity.largest_volume = size.quantity();
  }
  if (const doc::Field size = object["capacity"]) capacity.size = size.quantity();
  return capacity;
}

VolumeAttachment VolumeAttachment::decode(const doc::Field& object, Notes& notes) {
  const doc::Field spec = object["spec"];
  return {decode_meta(object, "VolumeAttachment", notes), spec["attacher"].text(), spec["nodeName"].text(),
          spec["source"]["persistentVolumeName"].text()};
}

}  // namespace koord::kube
