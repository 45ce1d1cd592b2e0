#include "kube/api/volume.hpp"

#include "base/text.hpp"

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

void refuse_misspelt_claim(const doc::Field& volume) {
  constexpr std::string_view sources[] = {"persistentVolumeClaim", "ephemeral"};
  for (const doc::Field member : volume.members()) {
    // The common sources are skipped by their first letter: a large dump has a million of them.
    const std::string_view key = member.key();
    if (!member || key == "projected" || key == "emptyDir" || key.find_first_of("pPeE") != 0) continue;
    if (const std::string hint = did_you_mean(key, sources); !hint.empty()) member.fail("unknown field", hint);
  }
}

}  // namespace

AccessModes decode_access_modes(const doc::Field& list) {
  AccessModes modes = 0;
  for (const doc::Field mode : list.items()) {
    modes |=
        1U << mode.choice({access_mode_names[0], access_mode_names[1], access_mode_names[2], access_mode_names[3]});
  }
  return modes;
}

ClaimSpec ClaimSpec::decode(const doc::Field& spec) {
  spec.allow_only({"accessModes", "selector", "resources", "volumeName", "storageClassName", "volumeMode", "dataSource",
                   "dataSourceRef", "volumeAttributesClassName"});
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
    claim.allow_only({"claimName", "readOnly"});
    volume.claim = claim["claimName"].string();
  } else if (const doc::Field ephemeral = field["ephemeral"]) {
    volume.ephemeral = ClaimSpec::decode(ephemeral["volumeClaimTemplate"]["spec"]);
  } else if (volume.disk = InTreeDisk::decode(field); !volume.disk) {
    refuse_misspelt_claim(field);
    return std::nullopt;
  }
  volume.name = field["name"].string();
  int sources = 0;
  for (const doc::Field member : field.members()) sources += member && member.key() != "name";
  if (sources > 1) field.fail("may have only one source");
  return volume;
}

}  // namespace koord::kube
