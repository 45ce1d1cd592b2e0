// Source: statvfs(3) (fs/statfs.c), for each mount in /proc/PID/mountinfo (fs/proc_namespace.c).

#include <algorithm>
#include <set>

#include "base/quantity.hpp"
#include "health/checks/selection.hpp"
#include "health/sources/pod_files.hpp"

namespace koord::health {
namespace {

/// What the checks of space and of inodes share.
class MountpointCheck : public Check {
 public:
  explicit MountpointCheck(CheckOptions& options)
      : thresholds_(options.take_thresholds()),
        overrides_(options.take_mount_overrides()),
        filter_(options.take_mount_filter()) {}

  Readings run(NodeView& node) const final {
    const std::vector<const host::Mount*> mounts = select_mounts(node);
    const std::vector<Filesystem> filesystems = node.filesystems(mounts);
    Readings readings;
    for (std::size_t i = 0; i < mounts.size(); ++i) {
      const Filesystem& filesystem = filesystems[i];
      readings.push_back(filesystem.failure ? *filesystem.failure : judge_mount(node, *mounts[i], filesystem.usage));
    }
    add_directories_with_overrides(node, readings);
    report_missing_mounts(node, filter_, readings);
    return readings.empty() ? nothing_to_judge(filter_.is_given(), "no filesystem is selected") : readings;
  }

 protected:
  /// The reading for one filesystem that has answered. Its subject is the mount point.
  virtual Reading judge(const host::Mount& mount, const MountUsage& usage, const Thresholds& thresholds) const = 0;

  /// A clause for the message of a filesystem that has a problem. It may be empty.
  virtual std::string name_culprit(NodeView& /*node*/, const host::Mount& /*mount*/,
                                   const MountUsage& /*usage*/) const {
    return "";
  }

  static Reading unlimited(const host::Mount& mount, std::string_view what) {
    return {.subject = mount.point,
            .status = Status::skipped,
            .text = fmt::format("{} ({}) has no limit on {}", mount.point, mount.type, what)};
  }

 private:
  /// One full share must not close all of its clients at once, unless the config singles it out.
  Reading judge_mount(NodeView& node, const host::Mount& mount, const MountUsage& usage) const {
    Reading reading = judge(mount, usage, overrides_.of(mount.point, thresholds_));
    const bool is_singled_out = !filter_.include.empty() || overrides_.find(mount.point) != nullptr;
    if (reading.status == Status::critical && !is_singled_out && can_run_pods_without(mount, node.mounts())) {
      reading.status = Status::warning;
    }
    if (is_problem(reading.status)) reading.text += name_culprit(node, mount, usage);
    return reading;
  }

  /// An override may spell out a directory that has a disk of its own only on some nodes. On the others it holds for
  /// the filesystem that has the directory, beside that filesystem's own thresholds.
  void add_directories_with_overrides(NodeView& node, Readings& readings) const {
    for (const Overrides::Entry& entry : overrides_.entries) {
      const std::string& directory = entry.pattern;
      const host::Mount* holder = mount_holding(directory, node.mounts());
      if (holder == nullptr || holder->point == directory || may_have_server(*holder)) continue;
      if (!filter_.selects(holder->point, holds_node_data(*holder, node.mounts()))) continue;
      const Filesystem filesystem = node.filesystems({holder}).front();
      if (filesystem.failure || !node.root().exists(directory)) continue;
      Reading reading = judge(*holder, filesystem.usage, entry.thresholds);
      reading.subject = directory;
      reading.text = fmt::format("{}, and holds {}", reading.text, directory);
      readings.push_back(std::move(reading));
    }
  }

  /// One mount of each filesystem, and any other that an override spells out.
  std::vector<const host::Mount*> select_mounts(NodeView& node) const {
    std::set<std::pair<std::uint32_t, std::uint32_t>> seen_devices;
    std::vector<const host::Mount*> selected;
    for (const host::Mount& mount : node.mounts()) {
      // Looking at an automount point would mount it.
      if (mount.type == "autofs") continue;
      const bool by_default = holds_node_data(mount, node.mounts()) && !host::has_option(mount.super_options, "ro");
      if (!filter_.selects(mount.point, by_default)) continue;
      const bool is_first = seen_devices.emplace(mount.major, mount.minor).second;
      const bool has_override = std::ranges::count(overrides_.entries, mount.point, &Overrides::Entry::pattern) > 0;
      if (is_first || has_override) selected.push_back(&mount);
    }
    return selected;
  }

  Thresholds thresholds_;
  Overrides overrides_;
  Filter filter_;
};

class MountpointStorage final : public MountpointCheck {
 public:
  using MountpointCheck::MountpointCheck;

 private:
  /// As df does, this leaves out the blocks reserved for root.
  Reading judge(const host::Mount& mount, const MountUsage& usage, const Thresholds& thresholds) const override {
    const double size = usage.used_bytes + usage.available_bytes;
    if (size == 0) return unlimited(mount, "space");
    const auto show = [](double bytes) { return approximate_bytes(static_cast<std::int64_t>(std::min(bytes, 9e18))); };
    return judged(thresholds, mount.point, percent(usage.used_bytes, size),
                  fmt::format("{} has {} free of {}", mount.point, show(usage.available_bytes), show(size)));
  }

  std::string name_culprit(NodeView& node, const host::Mount& mount, const MountUsage& usage) const override {
    return name_owner_of_space(node, mount, usage.used_bytes);
  }
};

class MountpointInode final : public MountpointCheck {
 public:
  using MountpointCheck::MountpointCheck;

 private:
  Reading judge(const host::Mount& mount, const MountUsage& usage, const Thresholds& thresholds) const override {
    // btrfs and vfat report no inodes, and CephFS more free ones than it has.
    if (usage.inodes == 0 || usage.free_inodes > usage.inodes) return unlimited(mount, "inodes");
    return judged(thresholds, mount.point, percent(usage.inodes - usage.free_inodes, usage.inodes),
                  fmt::format("{} has {} of {} inodes free", mount.point, usage.free_inodes, usage.inodes));
  }
};

}  // namespace

extern const CheckKind mountpoint_inode_check = {
    .name = "mountpointInode",
    .summary = "Inodes used on each filesystem",
    .default_thresholds = {.warning = 85, .critical = 95},
    .make = make_check<MountpointInode>,
};

extern const CheckKind mountpoint_storage_check = {
    .name = "mountpointStorage",
    .summary = "Space used on each filesystem",
    // The kubelet lets images fill a disk to 85% before it collects them.
    .default_thresholds = {.warning = 87, .critical = 90},
    .make = make_check<MountpointStorage>,
};

}  // namespace koord::health
