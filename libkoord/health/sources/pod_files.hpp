#pragma once

#include <string>

#include "host/mount_table.hpp"

namespace koord::health {

class NodeView;

/// A clause for the message of a full filesystem, which starts with "; ". It names the pod whose emptyDirs, logs and
/// containers' own files take the most of it. It is empty if that is little of `used_bytes`, or cannot be told quickly.
std::string name_owner_of_space(NodeView& node, const host::Mount& mount, double used_bytes);

}  // namespace koord::health
