#pragma once

#include <set>
#include <string>

namespace koord::health {

class NodeView;

/// The block devices under the node's mounts, by the kernel's names. A filesystem is on its own device, on the disk of
/// that partition, and on all that a mapped or RAID device is made of.
struct BlockDeviceUse {
  std::set<std::string> with_node_data;
  std::set<std::string> with_pod_volumes;
};

BlockDeviceUse read_block_device_use(NodeView& node);

}  // namespace koord::health
