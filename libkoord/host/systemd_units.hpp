#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/cpu_set.hpp"
#include "base/system.hpp"
#include "host/cgroup_files.hpp"

struct sd_bus;

/// systemd writes a unit's cgroup files again from the unit's properties at each daemon-reload, and whenever one of
/// those properties changes.
namespace koord::host {

/// The unit whose own cgroup this is. Empty for any other, such as crun's inside a scope.
std::string_view unit_of_cgroup(std::string_view cgroup);

/// Whether systemd has a property for this file, and so overwrites it.
bool has_unit_property(CgroupFile file, CgroupVersion version);

/// systemd keeps a quota over a reload only as a whole percentage of a CPU. Like runc, we round up to one.
std::int64_t quota_kept_by_systemd(std::int64_t quota, std::int64_t period);

/// A connection to systemd itself, which only root may make. Keep it briefly, as systemd sends it every signal.
class Systemd {
 public:
  /// `socket` is /run/systemd/private, as this process reaches it.
  static Expected<Systemd> connect(const std::string& socket);

  /// Gives the unit, until the next boot, the property that stands for `text` in `file`. `period` is that of the
  /// cgroup's quota. A unit that systemd does not have is ENOENT.
  Expected<void> set_property(std::string_view unit, CgroupFile file, CgroupVersion version, std::string_view text,
                              std::int64_t period) const;

 private:
  std::shared_ptr<sd_bus> bus_;
};

}  // namespace koord::host
