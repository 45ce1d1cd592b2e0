#include "kube/api/storage.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "kube/api/fields.hpp"

namespace koord::kube {
namespace {

constexpr std::string_view class_annotation = "volume.beta.kubernetes.io/storage-class";

NodeTerm decode_topology_term(const doc::Field& term) {
  term.allow_only({"matchLabelExpressions"});
  return {doc::decode_each(term["matchLabelExpressions"], [](const doc::Field& expression) {
    return Requirement{std::string(expression["key"].string()), Requirement::Operator::in,
                       expression["values"].strings()};
  })};
}

}  // namespace

VolumeClaim VolumeClaim::decode(const doc::Field& object, Notes& notes) {
  VolumeClaim claim{decode_meta(object, Scope::namespaced, notes), ClaimSpec::decode(object["spec"]),
                    object["status"]["phase"].string("") == "Lost"};
  if (const std::string* name = claim.meta.annotations.find(class_annotation)) claim.spec.storage_class = *name;
  return claim;
}

PersistentVolume PersistentVolume::decode(const doc::Field& object, Notes& notes) {
  const doc::Field spec = object["spec"], reference = spec["claimRef"];
  check_fields(spec,
               {"capacity", "accessModes", "storageClassName", "volumeMode", "claimRef", "nodeAffinity", "csi",
                "volumeAttributesClassName"},
               {"persistentVolumeReclaimPolicy",
                "mountOptions",
                "local",
                "hostPath",
                "nfs",
                "awsElasticBlockStore",
                "azureDisk",
                "azureFile",
                "cephfs",
                "cinder",
                "fc",
                "flexVolume",
                "flocker",
                "gcePersistentDisk",
                "glusterfs",
                "iscsi",
                "photonPersistentDisk",
                "portworxVolume",
                "quobyte",
                "rbd",
                "scaleIO",
                "storageos",
                "vsphereVolume"},
               notes);
  spec["nodeAffinity"].allow_only({"required"});
  PersistentVolume volume{.meta = decode_meta(object, Scope::cluster, notes),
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
  check_fields(object, {"apiVersion", "kind", "metadata", "provisioner", "volumeBindingMode", "allowedTopologies"},
               {"parameters", "reclaimPolicy", "allowVolumeExpansion", "mountOptions"}, notes);
  StorageClass storage{decode_meta(object, Scope::cluster, notes), std::string(object["provisioner"].string()),
                       object["volumeBindingMode"].choice({"Immediate", "WaitForFirstConsumer"}, 0) == 1};
  if (const doc::Field terms = object["allowedTopologies"]; !terms.items().empty()) {
    storage.allowed_topologies = NodeSelector{doc::decode_each(terms, decode_topology_term)};
  }
  return storage;
}

bool StorageClass::is_default() const {
  return meta.annotations["storageclass.kubernetes.io/is-default-class"] == "true" ||
         meta.annotations["storageclass.beta.kubernetes.io/is-default-class"] == "true";
}

CsiNode CsiNode::decode(const doc::Field& object, Notes& notes) {
  CsiNode node{decode_meta(object, Scope::cluster, notes)};
  for (const doc::Field driver : object["spec"]["drivers"].items()) {
    check_fields(driver, {"name", "allocatable"}, {"nodeID", "topologyKeys"}, notes);
    driver["allocatable"].allow_only({"count"});
    if (const doc::Field count = driver["allocatable"]["count"]) {
      node.limits.emplace_back(driver["name"].string(), count.integer_in(0, INT32_MAX));
    }
  }
  return node;
}

bool CsiNode::has_migrated(std::string_view in_tree_plugin) const {
  const auto plugins = split(meta.annotations["storage.alpha.kubernetes.io/migrated-plugins"], ",");
  return std::find(plugins.begin(), plugins.end(), in_tree_plugin) != plugins.end();
}

CsiDriver CsiDriver::decode(const doc::Field& object, Notes& notes) {
  return {decode_meta(object, Scope::cluster, notes), object["spec"]["storageCapacity"].boolean(false)};
}

StorageCapacity StorageCapacity::decode(const doc::Field& object, Notes& notes) {
  check_fields(object,
               {"apiVersion", "kind", "metadata", "storageClassName", "nodeTopology", "capacity", "maximumVolumeSize"},
               {}, notes);
  StorageCapacity capacity{decode_meta(object, Scope::namespaced, notes),
                           std::string(object["storageClassName"].string()),
                           LabelSelector::decode(object["nodeTopology"])};
  for (const doc::Field size : {object["capacity"], object["maximumVolumeSize"]}) {
    if (size) capacity.largest_volume = size.quantity();
  }
  return capacity;
}

VolumeAttachment VolumeAttachment::decode(const doc::Field& object, Notes& notes) {
  const doc::Field spec = object["spec"];
  return {decode_meta(object, Scope::cluster, notes), spec["attacher"].text(), spec["nodeName"].text(),
          spec["source"]["persistentVolumeName"].text()};
}

}  // namespace koord::kube
