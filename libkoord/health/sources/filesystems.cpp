#include "health/sources/filesystems.hpp"

#include <sys/sysmacros.h>

#include <algorithm>
#include <set>

#include "health/sweep.hpp"

namespace koord::health {
namespace {

using host::Mount;

constexpr std::string_view kernel_types =
    "autofs,binder,binfmt_misc,bpf,cgroup,cgroup2,configfs,cpuset,debugfs,devpts,devtmpfs,efivarfs,fuse.gvfsd-fuse,"
    "fuse.lxcfs,fuse.portal,fusectl,hugetlbfs,mqueue,nfsd,nsfs,proc,pstore,ramfs,resctrl,rootfs,rpc_pipefs,securityfs,"
    "selinuxfs,sysfs,tracefs";
constexpr std::string_view image_types = "cramfs,erofs,fuse.snapfuse,fuse.squashfuse,iso9660,squashfs,udf";
constexpr std::string_view local_types =
    "bcachefs,btrfs,exfat,ext2,ext3,ext4,f2fs,jfs,ntfs3,overlay,reiserfs,tmpfs,vfat,xfs,zfs";
/// One pod that fills its volume, or one user's home in memory, must not close the node.
constexpr const char* private_places[] = {
    "*/kubelet/pods/*",
    "*/kubelet/plugins/*",
    "/run/*containerd/*",
    "/var/lib/docker/*/*",
    "/run/containers/*",
    "/run/user/*",
    "/run/credentials/*",
    "/var/lib/containers/storage/*/*",
    "/proc/*",
    "/sys/*",
};

bool is_local(const Mount& mount) {
  if (mount.type.starts_with("fuse.") || mount.type == "autofs") return false;
  return host::has_option(local_types, mount.type) || host::has_option(kernel_types, mount.type) ||
         host::has_option(image_types, mount.type);
}

bool is_still_mounted(Sweep& sweep, const Mount& mount) {
  return std::ranges::count(read_mounts(sweep), mount.point, &Mount::point) > 0;
}

/// Under --root, a mount that did not propagate to us leaves a directory of some other filesystem.
bool is_other_filesystem(const Mount& mount, const MountUsage& usage) {
  // These give each subvolume or layer a device number of its own.
  if (usage.device == 0 || host::has_option("bcachefs,btrfs,overlay", mount.type)) return false;
  return usage.device != ::makedev(mount.major, mount.minor);
}

std::optional<Reading> find_failure(Sweep& sweep, const Mount& mount, const MountUsage& usage) {
  const auto failure = [&](Status status, std::string_view why) {
    return Reading{.subject = mount.point, .status = status, .text = fmt::format("{} {}", mount.point, why)};
  };
  const bool elsewhere = is_other_filesystem(mount, usage) && sweep.is_live();
  if (usage.error == 0 && !elsewhere) return std::nullopt;
  if (usage.error == EACCES && (is_in_memory(mount) || mount.type.starts_with("fuse"))) {
    return failure(Status::skipped, "belongs to another user");
  }
  if (!is_still_mounted(sweep, mount)) return failure(Status::skipped, "was just unmounted");
  if (elsewhere) return failure(Status::unknown, "is not mounted under the root: it needs mount propagation");
  return failure(Status::unknown, "cannot be read: " + errno_text(usage.error));
}

Job probe_job(Sweep& sweep, const Mount& mount, const std::vector<const Mount*>& remote,
              const std::shared_ptr<MountUsage>& usage) {
  const std::string path = sweep.root().path(mount.point);
  // The way to a local mount may lead through a remote one.
  if (std::ranges::none_of(remote, [&](const Mount* above) { return host::is_within(mount.point, above->point); })) {
    return {"mount " + path, [=] { *usage = probe_mount(path); }};
  }
  const auto lock_offset = static_cast<std::int64_t>(::makedev(mount.major, mount.minor) & INT64_MAX >> 1);
  return {"mount " + path, [=, lock_path = sweep.environment().probe_lock_path] {
            *usage = probe_mount_apart(path, lock_path, lock_offset);
          }};
}

}  // namespace

std::vector<Mount> read_mounts(Sweep& sweep) {
  std::vector<Mount> mounts = host::reachable_mounts(sweep.read(sweep.node_view("mountinfo"), host::parse_mountinfo));
  // If process 1 is our container's own, it has the node's mounts under the root, beside the container's.
  const std::string root = sweep.root().path("");
  const auto is_root = [&](const Mount& mount) { return mount.point == root; };
  if (std::ranges::any_of(mounts, is_root)) {
    std::erase_if(mounts, [&](const Mount& mount) { return !host::is_within(mount.point, root); });
    for (Mount& mount : mounts) mount.point = is_root(mount) ? "/" : mount.point.substr(root.size());
  }
  std::ranges::stable_sort(mounts, {}, [](const Mount& mount) { return mount.point.size(); });
  return mounts;
}

bool holds_node_data(const Mount& mount) {
  if (host::has_option(kernel_types, mount.type) || host::has_option(image_types, mount.type)) return false;
  // An overlay repeats the filesystem under it, except where it is all that a container has.
  if (mount.type == "overlay") return mount.point == "/";
  return std::ranges::none_of(private_places, [&](const char* pattern) { return matches(pattern, mount.point); });
}

bool is_in_memory(const Mount& mount) { return mount.type == "tmpfs"; }

std::vector<const Mount*> select_filesystems(Sweep& sweep, const Settings& settings) {
  std::set<std::pair<std::uint32_t, std::uint32_t>> seen;
  std::vector<const Mount*> selected;
  for (const Mount& mount : sweep.mounts()) {
    // Looking at an automount point would mount it.
    if (mount.type == "autofs") continue;
    const bool by_default = holds_node_data(mount) && !host::has_option(mount.super_options, "ro");
    if (!settings.selects(mount.point, by_default)) continue;
    const bool has_own_limits = std::ranges::count(settings.overrides, mount.point, &Settings::Override::pattern) > 0;
    if (seen.emplace(mount.major, mount.minor).second || has_own_limits) selected.push_back(&mount);
  }
  return selected;
}

Readings find_unmounted(Sweep& sweep, const Settings& settings) {
  Readings missing;
  for (const std::string& path : settings.include) {
    if (path.find_first_of("*?[") != std::string::npos) continue;
    if (std::ranges::count(sweep.mounts(), path, &Mount::point) > 0) continue;
    missing.push_back({.subject = path, .status = Status::unknown, .text = path + " is not a mount point"});
  }
  return missing;
}

Filesystems probe_filesystems(Sweep& sweep) {
  std::set<const Mount*> wanted;
  for (const char* name : {"mountpointInode", "mountpointStorage"}) {
    if (const Settings* settings = sweep.settings_of(name)) {
      for (const Mount* mount : select_filesystems(sweep, *settings)) wanted.insert(mount);
    }
  }
  std::vector<const Mount*> remote;
  for (const Mount& mount : sweep.mounts()) {
    if (!is_local(mount)) remote.push_back(&mount);
  }
  std::vector<Job> jobs;
  std::vector<std::shared_ptr<MountUsage>> usages;
  for (const Mount* mount : wanted) {
    jobs.push_back(probe_job(sweep, *mount, remote, usages.emplace_back(std::make_shared<MountUsage>())));
  }
  const std::vector<Outcome> outcomes = run_jobs(std::move(jobs), sweep.deadline());

  Filesystems filesystems;
  for (std::size_t i = 0; const Mount* mount : wanted) {
    if (outcomes[i] == Outcome::finished) {
      filesystems[mount->point] = {*usages[i], find_failure(sweep, *mount, *usages[i])};
    } else {
      filesystems[mount->point].failure = {
          .subject = mount->point,
          .status = Status::unknown,
          .text = fmt::format("{} does not answer ({} from {})", mount->point, mount->type, mount->source)};
    }
    ++i;
  }
  return filesystems;
}

}  // namespace koord::health
