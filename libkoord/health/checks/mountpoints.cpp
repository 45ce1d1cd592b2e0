#include "base/quantity.hpp"
#include "health/sweep.hpp"

namespace koord::health {
namespace {

using Judge = Reading (*)(const Settings&, const host::Mount&, const MountUsage&);

Reading not_applicable(const host::Mount& mount, std::string_view what) {
  return {.subject = mount.point,
          .status = Status::skipped,
          .text = fmt::format("{} ({}) has no {}", mount.point, mount.type, what)};
}

/// As df does, this leaves out the blocks reserved for root.
Reading judge_space(const Settings& settings, const host::Mount& mount, const MountUsage& usage) {
  const double size = usage.used_bytes + usage.available_bytes;
  if (size == 0) return not_applicable(mount, "limit on space");
  const auto show = [](double bytes) { return approximate_bytes(static_cast<std::int64_t>(std::min(bytes, 9e18))); };
  return settings.judge(mount.point, percent(usage.used_bytes, size),
                        fmt::format("{} has {} free of {}", mount.point, show(usage.available_bytes), show(size)));
}

Reading judge_inodes(const Settings& settings, const host::Mount& mount, const MountUsage& usage) {
  // btrfs and vfat report no inodes, and CephFS more free ones than it has.
  if (usage.inodes == 0 || usage.free_inodes > usage.inodes) return not_applicable(mount, "limit on inodes");
  return settings.judge(
      mount.point, percent(static_cast<double>(usage.inodes - usage.free_inodes), static_cast<double>(usage.inodes)),
      fmt::format("{} has {} of {} inodes free", mount.point, usage.free_inodes, usage.inodes));
}

template <Judge judge>
Readings run(Sweep& sweep, const Settings& settings) {
  Readings readings;
  for (const host::Mount* mount : select_filesystems(sweep, settings)) {
    const Filesystem& filesystem = sweep.filesystems().at(mount->point);
    readings.push_back(filesystem.failure ? *filesystem.failure : judge(settings, *mount, filesystem.usage));
  }
  for (Reading& missing : find_unmounted(sweep, settings)) readings.push_back(std::move(missing));
  return readings.empty() ? skipped("no filesystem is selected") : readings;
}

}  // namespace

extern const Check mountpoint_inode_check = {.name = "mountpointInode",
                                             .summary = "Inodes used on each filesystem",
                                             .limits = {85, 95},
                                             .keys = per_subject_keys,
                                             .run = run<judge_inodes>};

extern const Check mountpoint_storage_check = {.name = "mountpointStorage",
                                               .summary = "Space used on each filesystem",
                                               .limits = {80, 90},
                                               .keys = per_subject_keys,
                                               .run = run<judge_space>};

}  // namespace koord::health
