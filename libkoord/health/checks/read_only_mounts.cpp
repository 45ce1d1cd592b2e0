// Source: the options in /proc/PID/mountinfo (fs/proc_namespace.c). emergency_ro and shutdown are fs/ext4/super.c's.
// Also /sys/fs/ext4/DEVICE/last_error_time (fs/ext4/sysfs.c).

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "health/checks/selection.hpp"
#include "health/sources/block_devices.hpp"
#include "health/sources/kernel_release.hpp"
#include "host/system_stats.hpp"

namespace koord::health {
namespace {

struct MountFault {
  std::string_view text;
  Status status = Status::critical;
};

/// With `must_be_writable` it is a fault whoever made the mount read-only.
std::optional<MountFault> find_fault_in_options(const host::Mount& mount, bool must_be_writable) {
  using host::has_option;
  if (has_option(mount.super_options, "emergency_ro")) return MountFault{"is read-only after an error"};
  if (has_option(mount.super_options, "shutdown")) return MountFault{"has been shut down"};
  // After an error the kernel flags only the filesystem. `mount -o ro` flags the mount as well.
  const bool is_filesystem_read_only = has_option(mount.super_options, "ro");
  const bool is_mount_read_only = has_option(mount.options, "ro");
  if (is_filesystem_read_only && !is_mount_read_only) return MountFault{"was mounted writable, and is now read-only"};
  if (must_be_writable && is_mount_read_only) return MountFault{"is mounted read-only"};
  return std::nullopt;
}

/// In Linux 6.12 to 6.14, and in the stable releases before them, an ext4 that refuses all writes still shows as rw.
std::optional<MountFault> find_hidden_ext4_fault(const NodeView& node, const host::Mount& mount) {
  const std::string device = block_device_name(node, mount);
  const auto read = [&](const std::string& path) { return node.root().read(path).value_or(""); };
  const std::uint64_t failed_at =
      host::parse_single_counter(read("/sys/fs/ext4/" + device + "/last_error_time")).value_or(0);
  if (failed_at == 0 || is_linux_at_least(node.root(), 6, 15)) return std::nullopt;
  // The time is stored on the disk until e2fsck clears it.
  if (failed_at < host::find_counter(read("/proc/stat"), "btime")) return std::nullopt;
  // Unlike the mount table, this file also has the options that are the filesystem's defaults.
  if (read("/proc/fs/ext4/" + device + "/options").find("errors=remount-ro\n") != std::string::npos) {
    return MountFault{"is read-only after an error"};
  }
  return MountFault{"has had an error since the boot, and may be read-only", Status::warning};
}

/// What the mount table does not show of a filesystem.
std::optional<MountFault> find_hidden_fault(NodeView& node, const host::Mount& mount) {
  if (mount.type == "xfs" && node.filesystems({&mount}).front().usage.is_shut_down)
    return MountFault{"has been shut down"};
  if (mount.type == "ext4" && !host::has_option(mount.super_options, "ro")) return find_hidden_ext4_fault(node, mount);
  return std::nullopt;
}

class ReadOnlyMounts final : public Check {
 public:
  explicit ReadOnlyMounts(CheckOptions& options) : filter_(options.take_mount_filter()) {}

  Readings run(NodeView& node) const override {
    using Device = std::pair<std::uint32_t, std::uint32_t>;
    std::set<Device> checked;
    std::set<Device> faulty;
    Readings readings;
    for (const host::Mount& mount : node.mounts()) {
      if (!filter_.selects(mount.point, holds_node_data(mount, node.mounts()) && !is_in_memory(mount))) continue;
      const Device device(mount.major, mount.minor);
      const bool is_first = checked.insert(device).second;
      auto fault = find_fault_in_options(mount, std::ranges::count(filter_.include, mount.point) > 0);
      if (!fault && is_first) fault = find_hidden_fault(node, mount);
      if (!fault || faulty.contains(device)) continue;
      faulty.insert(device);
      readings.push_back(
          {.subject = mount.point,
           .status = fault->status,
           .text = fmt::format("{} ({} on {}) {}", mount.point, mount.type, shown_source(mount), fault->text)});
    }
    report_missing_mounts(node, filter_, readings);
    if (!checked.empty()) {
      readings.push_back(
          {.value = static_cast<double>(faulty.size()),
           .text = fmt::format("{} of {} turned read-only", faulty.size(), counted(checked.size(), "filesystem"))});
    }
    return readings.empty() ? nothing_to_judge(filter_.is_given(), "no filesystem is selected") : readings;
  }

 private:
  Filter filter_;
};

}  // namespace

extern const CheckKind read_only_mounts_check = {
    .name = "readOnlyMounts",
    .summary = "Filesystems that the kernel made read-only",
    .unit = Unit::count,
    .make = make_check<ReadOnlyMounts>,
};

}  // namespace koord::health
