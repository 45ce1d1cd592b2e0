#pragma once

#include "host/mount_table.hpp"

namespace koord::health {

class NodeView;

/// The node's mounts that a path leads to, shortest path first.
std::vector<host::Mount> read_mounts(NodeView& node);

/// Whether a mount holds the node's own data: not the kernel's files, an image, or the volume of one pod or user.
/// `mounts` are all of the node's.
bool holds_node_data(const host::Mount& mount, const std::vector<host::Mount>& mounts);
/// Whether pods run as well while this filesystem is full: a file server's share, /boot, or a local volume that awaits
/// its pod. That is never so if it also holds the directories of the kubelet or the runtime.
bool can_run_pods_without(const host::Mount& mount, const std::vector<host::Mount>& mounts);
/// The mount that has `directory`, or null. `mounts` are in the order of read_mounts().
const host::Mount* mount_holding(std::string_view directory, const std::vector<host::Mount>& mounts);
/// Whether the kubelet, or a CSI driver for it, has mounted it for pods.
bool is_pod_volume(const host::Mount& mount);
bool is_in_memory(const host::Mount& mount);
/// Whether a call to it may wait for a server, as with NFS and FUSE. Types that we do not know count as such.
bool may_have_server(const host::Mount& mount);

/// The mount's source for a message, without the user and password that a share's address may have.
std::string shown_source(const host::Mount& mount);

}  // namespace koord::health
