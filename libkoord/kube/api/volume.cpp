#include "kube/api/volume.hpp"

namespace koord::kube {
namespace {

struct DiskKind {
  std::string_view source, id_key, plugin, driver;
};

constexpr DiskKind disk_kinds[] = {
    {"awsElasticBlockStore", "volumeID", "kubernetes.io/aws-ebs", "ebs.csi.aws.com"},
    {"azureDisk", "diskURI", "kubernetes.io/azure-disk", "disk.csi.azure.com"},
    {"cinder", "volumeID", "kubernetes.io/cinder", "cinder.csi.openstack.org"},
    {"gcePersistentDisk", "pdName", "kubernetes.io/gce-pd", "pd.csi.storage.gke.io"},
    {"iscsi", "iqn", "kubernetes.io/iscsi", ""},
    {"portworxVolume", "volumeID", "kubernetes.io/portworx-volume", "pxd.portworx.com"},
    {"rbd", "image", "kubernetes.io/rbd", ""},
};

}  // namespace

AccessModes decode_access_modes(const doc::Field& list) {
  AccessModes modes = 0;
  for (const doc::Field mode : list.items()) {
    modes |= 1U << mode.choice(access_mode_names);
  }
  return modes;
}

ClaimSpec ClaimSpec::decode(const doc::Field& spec) {
  ClaimSpec claim{.access_modes = decode_access_modes(spec["accessModes"]),
                  .volume_name = spec["volumeName"].text(),
                  .attributes_class = spec["volumeAttributesClassName"].text(),
                  .is_block = spec["volumeMode"].choice({"Filesystem", "Block"}, 0) == 1,
                  .size = spec["resources"]["requests"]["storage"].quantity(),
                  .selector = LabelSelector::decode(spec["selector"])};
  if (const doc::Field name = spec["storageClassName"]) claim.storage_class = name.text();
  return claim;
}

std::optional<InTreeDisk> InTreeDisk::decode(const doc::Field& holder) {
  for (const DiskKind& kind : disk_kinds) {
    const doc::Field source = holder[kind.source];
    if (!source) continue;
    InTreeDisk disk{kind.source,
                    kind.plugin,
                    kind.driver,
                    std::string(source[kind.id_key].string()),
                    source["readOnly"].boolean(false),
                    source["monitors"].strings()};
    if (kind.source == "rbd") disk.id = std::string(source["pool"].string("rbd")) + "/" + disk.id;
    return disk;
  }
  return std::nullopt;
}

std::string_view InTreeDisk::driver_of(std::string_view plugin) {
  for (const DiskKind& kind : disk_kinds) {
    if (kind.plugin == plugin) return kind.driver;
  }
  return {};
}

std::optional<Volume> Volume::decode(const doc::Field& field) {
  Volume volume;
  if (const doc::Field claim = field["persistentVolumeClaim"]) {
    volume.claim = claim["claimName"].string();
  } else if (const doc::Field ephemeral = field["ephemeral"]) {
    volume.ephemeral = ClaimSpec::decode(ephemeral["volumeClaimTemplate"]["spec"]);
  } else {
    volume.disk = InTreeDisk::decode(field);
    if (!volume.disk) return std::nullopt;
  }
  volume.name = field["name"].string();
  return volume;
}

}  // namespace koord::kube
