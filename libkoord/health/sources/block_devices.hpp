#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "host/mount_table.hpp"

namespace koord::health {

class NodeView;

/// The block devices under the node's mounts and its swap, by the kernel's names. A filesystem is on its own device, on
/// the disk of that partition, and on all that a mapped or RAID device is made of.
struct BlockDeviceUse {
  std::set<std::string> with_node_data;
  /// With the uid of a pod that has the volume mounted, if one has.
  std::map<std::string, std::optional<std::string>> with_pod_volumes;
  /// sysfs shows what each of the node's filesystems is on. It does not for ZFS.
  bool is_complete = false;

  /// When in doubt, a device is the node's.
  bool may_hold_node_data(const std::string& device) const {
    return with_node_data.contains(device) || (!is_complete && !with_pod_volumes.contains(device));
  }
};

BlockDeviceUse read_block_device_use(NodeView& node);

/// The kernel's name for the device of a mount, such as "dm-0". It is empty if sysfs has none.
std::string block_device_name(const NodeView& node, const host::Mount& mount);

}  // namespace koord::health
