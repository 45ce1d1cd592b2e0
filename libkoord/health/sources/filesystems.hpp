#pragma once

#include <map>

#include "health/check.hpp"
#include "health/sources/mount_probe.hpp"
#include "host/mount_table.hpp"

namespace koord::health {

/// The node's mounts that a path leads to, shortest path first.
std::vector<host::Mount> read_mounts(Sweep& sweep);

/// Whether a mount holds the node's own data: not the kernel's files, an image, or the volume of one pod or user.
bool holds_node_data(const host::Mount& mount);
bool is_in_memory(const host::Mount& mount);

/// One mount of each filesystem that a check of space or inodes selects.
std::vector<const host::Mount*> select_filesystems(Sweep& sweep, const Settings& settings);

/// An `unknown` reading for each path that `include` spells out, and that is no mount point.
Readings find_unmounted(Sweep& sweep, const Settings& settings);

struct Filesystem {
  MountUsage usage;
  std::optional<Reading> failure;  // why there is no usage
};
/// By mount point.
using Filesystems = std::map<std::string, Filesystem>;

/// Probes what either of those checks selects.
Filesystems probe_filesystems(Sweep& sweep);

}  // namespace koord::health
