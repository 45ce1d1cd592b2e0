// Source: the options in /proc/PID/mountinfo (fs/proc_namespace.c). emergency_ro and shutdown are fs/ext4/super.c's.

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "health/checks/selection.hpp"

namespace koord::health {
namespace {

/// With `must_be_writable` it is a fault whoever made the mount read-only.
std::optional<std::string_view> find_mount_fault(const host::Mount& mount, bool must_be_writable) {
  using host::has_option;
  if (has_option(mount.super_options, "emergency_ro")) return "is read-only after an error";
  if (has_option(mount.super_options, "shutdown")) return "has been shut down";
  // After an error the kernel flags only the filesystem. `mount -o ro` flags the mount as well.
  const bool is_filesystem_read_only = has_option(mount.super_options, "ro");
  const bool is_mount_read_only = has_option(mount.options, "ro");
  if (is_filesystem_read_only && !is_mount_read_only) return "was mounted writable, and is now read-only";
  if (must_be_writable && is_mount_read_only) return "is mounted read-only";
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
      auto fault = find_mount_fault(mount, std::ranges::count(filter_.include, mount.point) > 0);
      // XFS's options do not tell.
      if (is_first && mount.type == "xfs" && node.filesystems({&mount}).front().usage.is_shut_down) {
        fault = "has been shut down";
      }
      if (!fault || faulty.contains(device)) continue;
      faulty.insert(device);
      readings.push_back(
          {.subject = mount.point,
           .status = Status::critical,
           .text = fmt::format("{} ({} on {}) {}", mount.point, mount.type, shown_source(mount), *fault)});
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
