#include "health/sources/filesystems.hpp"

#include <sys/sysmacros.h>

#include <algorithm>

#include "health/sources/node_view.hpp"

namespace koord::health {
namespace {

Reading mount_failure(const host::Mount& mount, Status status, std::string_view why) {
  return {.subject = mount.point, .status = status, .text = fmt::format("{} {}", mount.point, why)};
}

bool is_still_mounted(NodeView& node, const host::Mount& mount) {
  return std::ranges::count(read_mounts(node), mount.point, &host::Mount::point) > 0;
}

/// Under --root, a mount that did not propagate to us leaves a directory of some other filesystem.
bool is_other_filesystem(const host::Mount& mount, const MountUsage& usage) {
  // These give each subvolume or layer a device number of its own.
  if (usage.device == 0 || host::has_option("bcachefs,btrfs,overlay", mount.type)) return false;
  return usage.device != ::makedev(mount.major, mount.minor);
}

std::optional<Reading> find_probe_failure(NodeView& node, const host::Mount& mount, const MountUsage& usage) {
  const bool is_elsewhere = is_other_filesystem(mount, usage) && node.is_live();
  if (usage.error == 0 && !is_elsewhere) return std::nullopt;
  if (usage.error == EACCES && (is_in_memory(mount) || mount.type.starts_with("fuse"))) {
    return mount_failure(mount, Status::skipped, "belongs to another user");
  }
  if (!is_still_mounted(node, mount)) return mount_failure(mount, Status::skipped, "was just unmounted");
  if (is_elsewhere) {
    return mount_failure(mount, Status::unknown, "is not mounted under the root: it needs mount propagation");
  }
  return mount_failure(mount, Status::unknown, "cannot be read: " + errno_text(usage.error));
}

BlockingCall probe_call(NodeView& node, const host::Mount& mount, const std::vector<const host::Mount*>& with_server,
                        const std::shared_ptr<MountUsage>& usage) {
  const std::string path = node.root().path(mount.point);
  // The way to a local mount may lead through one that has a server.
  const auto is_on_the_way = [&](const host::Mount* above) { return host::is_within(mount.point, above->point); };
  if (std::ranges::none_of(with_server, is_on_the_way))
    return {"mount " + path, [=] { *usage = probe_local_mount(path.c_str()); }};
  // Each filesystem has its own byte of the lock file.
  const auto lock_offset = static_cast<std::int64_t>(::makedev(mount.major, mount.minor) & (INT64_MAX >> 1));
  const std::string lock_path = node.environment().probe_lock_path;
  const MountProbe probe = may_have_server(mount) ? probe_shared_mount : probe_local_mount;
  return {"mount " + path, [=] { *usage = probe_mount_in_child(probe, path, lock_path, lock_offset); }};
}

}  // namespace

FilesystemProbes::Results FilesystemProbes::probe_now(NodeView& node, const std::vector<const host::Mount*>& mounts) {
  std::vector<const host::Mount*> with_server;
  for (const host::Mount& mount : node.mounts()) {
    if (may_have_server(mount)) with_server.push_back(&mount);
  }
  std::vector<BlockingCall> calls;
  std::vector<std::shared_ptr<MountUsage>> usages;
  for (const host::Mount* mount : mounts) {
    usages.push_back(std::make_shared<MountUsage>());
    calls.push_back(probe_call(node, *mount, with_server, usages.back()));
  }
  const std::vector<CallState> states = run_until_deadline(std::move(calls), node.deadline());

  Results results;
  for (std::size_t i = 0; i < mounts.size(); ++i) {
    const host::Mount& mount = *mounts[i];
    if (states[i] == CallState::finished) {
      results[&mount] = {*usages[i], find_probe_failure(node, mount, *usages[i])};
    } else {
      const std::string why = fmt::format("does not answer ({} from {})", mount.type, shown_source(mount));
      results[&mount].failure = mount_failure(mount, Status::unknown, why);
    }
  }
  return results;
}

std::vector<Filesystem> FilesystemProbes::probe(NodeView& node, const std::vector<const host::Mount*>& wanted) {
  std::vector<const host::Mount*> not_yet_asked;
  std::packaged_task<Results()> own_probes([&] { return probe_now(node, not_yet_asked); });
  const std::shared_future<Results> own_results = own_probes.get_future();
  std::vector<std::shared_future<Results>> results;
  {
    const std::scoped_lock lock(mutex_);
    for (const host::Mount* mount : wanted) {
      const auto [entry, is_new] = asked_.try_emplace(mount, own_results);
      if (is_new) not_yet_asked.push_back(mount);
      results.push_back(entry->second);
    }
  }
  // Without the lock, so that a dead mount of one check does not hold up the other mounts of another.
  own_probes();

  std::vector<Filesystem> filesystems;
  for (std::size_t i = 0; i < wanted.size(); ++i) filesystems.push_back(results[i].get().at(wanted[i]));
  return filesystems;
}

}  // namespace koord::health
