#pragma once

#include <optional>

#include "kube/api/selector.hpp"

/// What a pod says about storage.
namespace koord::kube {

/// One bit for each access mode, in the order of `access_mode_names`.
using AccessModes = unsigned;
constexpr std::string_view access_mode_names[] = {"ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"};
constexpr AccessModes read_only_many = 1U << 1;
constexpr AccessModes read_write_many = 1U << 2;
constexpr AccessModes read_write_once_pod = 1U << 3;
AccessModes decode_access_modes(const doc::Field& list);

struct ClaimSpec {
  AccessModes access_modes = 0;
  std::optional<std::string> storage_class;  // an empty name is not the same as none
  std::string volume_name;
  std::string attributes_class;
  bool is_block = false;
  Quantity size;
  LabelSelector selector;

  static ClaimSpec decode(const doc::Field& spec);
  bool operator==(const ClaimSpec&) const = default;
};

/// A disk of one of the old in-tree kinds, named by a pod or a PersistentVolume.
struct InTreeDisk {
  std::string_view source;  // the field's name: "gcePersistentDisk"
  std::string_view plugin;  // "kubernetes.io/gce-pd"
  std::string_view driver;  // the CSI driver that it migrates to, if any
  std::string id;
  bool read_only = false;
  std::vector<std::string> monitors;  // rbd only

  /// Looks among the members of a volume or of a PersistentVolume's spec.
  static std::optional<InTreeDisk> decode(const doc::Field& holder);
  /// The CSI driver that stands in for an in-tree plugin, or nothing.
  static std::string_view driver_of(std::string_view plugin);
  bool operator==(const InTreeDisk&) const = default;
};

/// A volume that matters to scheduling: it has one of the three sources.
struct Volume {
  std::string name;
  std::string claim;
  std::optional<ClaimSpec> ephemeral;
  std::optional<InTreeDisk> disk;

  static std::optional<Volume> decode(const doc::Field& field);
  /// The claim that it mounts in the pod of this name; empty for a disk.
  std::string claim_in(const std::string& pod_name) const { return ephemeral ? pod_name + "-" + name : claim; }
  bool operator==(const Volume&) const = default;
};

}  // namespace koord::kube
