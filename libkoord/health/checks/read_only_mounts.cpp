#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "health/sweep.hpp"

namespace koord::health {
namespace {

/// Empty if nothing is wrong. `required` mounts must be writable, whoever made them read-only.
std::string_view find_fault(const host::Mount& mount, bool required) {
  using host::has_option;
  if (has_option(mount.super_options, "emergency_ro")) return "is read-only after an error";
  if (has_option(mount.super_options, "shutdown")) return "has been shut down";
  // After an error the kernel flags only the filesystem. `mount -o ro` flags the mount as well.
  const bool filesystem_read_only = has_option(mount.super_options, "ro"),
             mount_read_only = has_option(mount.options, "ro");
  if (filesystem_read_only && !mount_read_only) return "was mounted writable, and is now read-only";
  return required && mount_read_only ? "is mounted read-only" : "";
}

Readings run(Sweep& sweep, const Settings& settings) {
  Readings readings;
  std::set<std::pair<std::uint32_t, std::uint32_t>> checked, faulty;
  for (const host::Mount& mount : sweep.mounts()) {
    if (!settings.selects(mount.point, holds_node_data(mount) && !is_in_memory(mount))) continue;
    checked.emplace(mount.major, mount.minor);
    const std::string_view fault = find_fault(mount, std::ranges::count(settings.include, mount.point) > 0);
    if (fault.empty() || !faulty.emplace(mount.major, mount.minor).second) continue;
    readings.push_back({.subject = mount.point,
                        .status = Status::critical,
                        .text = fmt::format("{} ({} on {}) {}", mount.point, mount.type, mount.source, fault)});
  }
  for (Reading& missing : find_unmounted(sweep, settings)) readings.push_back(std::move(missing));
  if (checked.empty()) return readings.empty() ? skipped("no filesystem is selected") : readings;
  readings.push_back(
      {.value = static_cast<double>(faulty.size()),
       .text = fmt::format("{} of {} turned read-only", faulty.size(), counted(checked.size(), "filesystem"))});
  return readings;
}

}  // namespace

extern const Check read_only_mounts_check = {.name = "readOnlyMounts",
                                             .summary = "Filesystems that the kernel made read-only",
                                             .unit = Unit::count,
                                             .keys = "include exclude",
                                             .run = run};

}  // namespace koord::health
