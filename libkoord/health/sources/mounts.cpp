#include "health/sources/mounts.hpp"

#include <algorithm>

#include "health/model/filter.hpp"
#include "health/sources/node_view.hpp"

namespace koord::health {
namespace {

constexpr std::string_view kernel_filesystems =
    "autofs,binder,binfmt_misc,bpf,cgroup,cgroup2,configfs,cpuset,debugfs,devpts,devtmpfs,efivarfs,fuse.gvfsd-fuse,"
    "fuse.lxcfs,fuse.portal,fusectl,hugetlbfs,mqueue,nfsd,nsfs,proc,pstore,ramfs,resctrl,rootfs,rpc_pipefs,securityfs,"
    "selinuxfs,sysfs,tracefs";
constexpr std::string_view image_filesystems = "cramfs,erofs,fuse.snapfuse,fuse.squashfuse,iso9660,squashfs,udf";
constexpr std::string_view local_filesystems =
    "bcachefs,btrfs,exfat,ext2,ext3,ext4,f2fs,jfs,ntfs3,overlay,reiserfs,tmpfs,vfat,xfs,zfs";

/// The kubelet's --root-dir may have any name, so these go by what it makes there too.
constexpr const char* pod_volume_points[] = {
    "*/kubelet/pods/*",           "*/kubelet/plugins/*",       "*/pods/*/volumes/kubernetes.io~*",
    "*/pods/*/volume-subpaths/*", "*/plugins/kubernetes.io/*",
};

/// One container that fills its /dev/shm, or one user's home in memory, must not keep all pods off the node. MicroK8s,
/// k3s and others move the runtimes' directories.
constexpr const char* private_mount_points[] = {
    "/run/*containerd/*",
    "*/io.containerd.grpc.v1.cri/sandboxes/*",
    "*/io.containerd.sandbox.*/*",
    "*/io.containerd.runtime.*/*",
    "/var/lib/docker/*/*",
    "*/containers/*/mounts/shm",
    "/run/containers/*",
    "/var/lib/containers/storage/*/*",
    "*/overlay-containers/*",
    "/run/user/*",
    "/run/credentials/*",
    "/proc/*",
    "/sys/*",
};

bool is_kernel_or_image(const host::Mount& mount) {
  return host::has_option(kernel_filesystems, mount.type) || host::has_option(image_filesystems, mount.type);
}

/// Whether its filesystem has a directory without which no pod runs.
bool holds_essential_directory(const host::Mount& mount, const std::vector<host::Mount>& mounts) {
  constexpr const char* essential_directories[] = {
      "/",       "/var/lib/kubelet", "/var/lib/containerd", "/var/lib/containers", "/var/lib/docker", "/var/lib/etcd",
      "/var/log"};
  return std::ranges::any_of(essential_directories, [&](const char* directory) {
    const host::Mount* holder = mount_holding(directory, mounts);
    return holder != nullptr && holder->major == mount.major && holder->minor == mount.minor;
  });
}

/// A local PersistentVolume is a mount of the node that the kubelet binds, whole, to a pod's directory.
bool is_given_to_a_pod(const host::Mount& mount, const std::vector<host::Mount>& mounts) {
  const auto binds_it = [&](const host::Mount& other) {
    return other.major == mount.major && other.minor == mount.minor && other.root == mount.root &&
           matches("*/pods/*/volumes/kubernetes.io~*", other.point);
  };
  return std::ranges::any_of(mounts, binds_it) && !holds_essential_directory(mount, mounts);
}

}  // namespace

std::vector<host::Mount> read_mounts(NodeView& node) {
  using host::Mount;
  std::vector<Mount> mounts =
      host::reachable_mounts(node.read(node.namespaced_file("mountinfo"), host::parse_mountinfo));
  // If process 1 is our container's own, it has the node's mounts under the root, beside the container's.
  const std::string root = node.root().path("");
  const auto is_root = [&](const Mount& mount) { return mount.point == root; };
  if (std::ranges::any_of(mounts, is_root)) {
    std::erase_if(mounts, [&](const Mount& mount) { return !host::is_within(mount.point, root); });
    for (Mount& mount : mounts) mount.point = is_root(mount) ? "/" : mount.point.substr(root.size());
  }
  std::ranges::stable_sort(mounts, {}, [](const Mount& mount) { return mount.point.size(); });
  return mounts;
}

bool holds_node_data(const host::Mount& mount, const std::vector<host::Mount>& mounts) {
  if (is_kernel_or_image(mount) || is_pod_volume(mount)) return false;
  // An overlay repeats the filesystem under it, except where it is all that a container has.
  if (mount.type == "overlay") return mount.point == "/";
  const auto is_at = [&](const char* pattern) { return matches(pattern, mount.point); };
  return std::ranges::none_of(private_mount_points, is_at) && !is_given_to_a_pod(mount, mounts);
}

bool can_run_pods_without(const host::Mount& mount, const std::vector<host::Mount>& mounts) {
  // /mnt/disks is where sig-storage-local-static-provisioner looks for local volumes.
  const bool is_aside = host::is_within(mount.point, "/boot") || host::is_within(mount.point, "/mnt/disks");
  return (is_aside || may_have_server(mount)) && !holds_essential_directory(mount, mounts);
}

const host::Mount* mount_holding(std::string_view directory, const std::vector<host::Mount>& mounts) {
  const host::Mount* holder = nullptr;
  for (const host::Mount& mount : mounts) {
    if (host::is_within(directory, mount.point)) holder = &mount;  // the longest comes last
  }
  return holder;
}

bool is_pod_volume(const host::Mount& mount) {
  return std::ranges::any_of(pod_volume_points, [&](const char* pattern) { return matches(pattern, mount.point); });
}

bool is_in_memory(const host::Mount& mount) { return mount.type == "tmpfs"; }

bool may_have_server(const host::Mount& mount) {
  if (mount.type.starts_with("fuse.") || mount.type == "autofs") return true;
  return !host::has_option(local_filesystems, mount.type) && !is_kernel_or_image(mount);
}

std::string shown_source(const host::Mount& mount) {
  // As in "//user:password@server/share" or "https://server/dav?token=...". Ceph and Lustre put an @ to other uses.
  std::string source = mount.source;
  const std::size_t slashes = source.find("//");
  if (slashes == std::string::npos) return source;
  const std::size_t server = slashes + 2;
  if (const std::size_t at = source.rfind('@'); at != std::string::npos && at >= server) {
    source.erase(server, at + 1 - server);
  }
  return source.substr(0, source.find('?'));
}

}  // namespace koord::health
