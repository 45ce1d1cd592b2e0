#pragma once

#include <map>

#include "kube/api/meta.hpp"
#include "kube/api/node_affinity.hpp"
#include "kube/api/volume.hpp"

namespace koord::kube {

constexpr std::string_view bind_completed_annotation = "pv.kubernetes.io/bind-completed";
constexpr std::string_view selected_node_annotation = "volume.kubernetes.io/selected-node";

/// A PersistentVolumeClaim.
struct VolumeClaim {
  /// A larger size that a manifest asks of the cluster's claim.
  struct Expansion {
    Quantity size;
    Source source;
  };

  Meta meta;
  ClaimSpec spec;
  bool lost = false;
  /// A manifest that leaves volumeMode out does not ask the cluster's claim to change it.
  bool names_volume_mode = false;
  /// From its status.
  std::optional<Quantity> capacity;
  std::optional<Expansion> expands_to;
  /// It does not exist until a run creates it, with its pod.
  bool planned = false;

  static VolumeClaim decode(const doc::Field& object, Notes& notes);
  bool is_bound() const { return !spec.volume_name.empty() && meta.annotations.find(bind_completed_annotation); }
  std::string class_name() const { return spec.storage_class.value_or(""); }
};

struct PersistentVolume {
  Meta meta;
  Quantity size;
  AccessModes access_modes = 0;
  std::string storage_class;
  std::string attributes_class;
  bool is_block = false;
  bool available = false;
  std::string claim_key;  // "namespace/name" of its claimRef
  std::string claim_uid;
  std::optional<NodeSelector> node_affinity;
  std::string csi_driver;
  std::string csi_handle;
  std::optional<InTreeDisk> disk;

  static PersistentVolume decode(const doc::Field& object, Notes& notes);
  /// A volume's affinity looks at labels only.
  bool reaches(const Labels& node_labels) const { return !node_affinity || node_affinity->matches("", node_labels); }
  /// The same class, mode and attributes class, large enough, and not being deleted.
  bool suits(const VolumeClaim& claim) const;
  bool is_reserved_for(const VolumeClaim& claim) const;
  /// It suits the claim, nobody else has it, and the claim's selector and access modes agree.
  bool is_free_for(const VolumeClaim& claim) const;
};

struct StorageClass {
  Meta meta;
  std::string provisioner;
  bool waits_for_consumer = false;
  std::optional<NodeSelector> allowed_topologies;
  /// False only if it is known not to.
  bool may_allow_expansion = false;

  static StorageClass decode(const doc::Field& object, Notes& notes);
  bool is_default() const;
  bool can_provision() const { return !provisioner.empty() && provisioner != "kubernetes.io/no-provisioner"; }
  /// The CSI driver that makes its volumes, also for an in-tree provisioner that has moved to one. Or empty.
  std::string_view csi_driver() const;
};

/// Provisioners that are no CSI drivers have names such as "rancher.io/local-path".
inline bool is_csi_driver_name(std::string_view name) { return !name.empty() && name.find('/') == name.npos; }

struct CsiNode {
  Meta meta;
  std::vector<std::pair<std::string, std::int64_t>> limits;  // volumes, by driver
  /// By driver: the node's labels that say which volumes it can reach.
  std::map<std::string, std::vector<std::string>, std::less<>> topology_keys;

  static CsiNode decode(const doc::Field& object, Notes& notes);
  bool has_migrated(std::string_view in_tree_plugin) const;
};

struct CsiDriver {
  Meta meta;
  bool reports_capacity = false;
  bool requires_attach = true;
  bool is_required_on_node = false;  // preventPodSchedulingIfMissing

  static CsiDriver decode(const doc::Field& object, Notes& notes);
};

struct StorageCapacity {
  Meta meta;
  std::string storage_class;
  LabelSelector nodes;
  std::optional<Quantity> largest_volume;
  /// For all volumes together. It is zero if the driver does not say.
  Quantity size;

  static StorageCapacity decode(const doc::Field& object, Notes& notes);
};

struct VolumeAttachment {
  Meta meta;
  std::string attacher;
  std::string node_name;
  std::string volume_name;

  static VolumeAttachment decode(const doc::Field& object, Notes& notes);
};

}  // namespace koord::kube
