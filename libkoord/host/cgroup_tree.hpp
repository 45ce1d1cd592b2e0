#pragma once

#include <sys/types.h>

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "base/system.hpp"
#include "host/cgroup_files.hpp"

namespace koord::host {

/// Replaces the content of an open kernel file, or of a plain file that stands for one. Even a plain one holds either
/// the old value or the new one at every moment.
Expected<void> write_value(const Descriptor& file, std::string_view text, const std::string& path);

/// The mounted cgroups, or a directory tree that looks like them. A `cgroup` is a path below the root of each
/// hierarchy, such as "kubepods/burstable". Safe in threads.
class CgroupTree {
 public:
  /// `shown` is what the host calls `directory`. If `search_mounts`, a v1 controller that is not there is looked for
  /// in this machine's mount table.
  static CgroupTree open(const std::string& directory, std::string shown, bool search_mounts);
  /// Has names and no files.
  static CgroupTree assumed(CgroupVersion version);

  bool has(Controller controller) const { return static_cast<bool>(mount(controller).descriptor); }
  CgroupVersion version() const { return version_; }
  /// "v1", "hybrid" or "v2".
  std::string_view mode() const;
  /// False for a plain directory tree.
  bool is_kernel() const;
  bool is_writable() const;

  /// As the host names them.
  std::string path(Controller controller, std::string_view cgroup) const;
  std::string path(CgroupFile cgroup_file, std::string_view cgroup) const;

  bool exists(Controller controller, std::string_view cgroup) const;
  /// None if the cgroup has gone.
  std::vector<std::string> children(Controller controller, std::string_view cgroup) const;
  /// Those of the cgroup and of all below it. One that our PID namespace cannot see is 0 in v2, and absent in v1.
  std::vector<pid_t> processes(std::string_view cgroup) const;

  Expected<std::string> read(CgroupFile cgroup_file, std::string_view cgroup) const;
  /// A file that is only ever read, such as "cpu.stat".
  Expected<std::string> read_statistics(Controller controller, std::string_view cgroup, std::string_view file) const;
  /// Never creates a file, and follows neither ".." nor a symbolic link.
  Expected<void> write(CgroupFile cgroup_file, std::string_view cgroup, std::string_view text) const;

 private:
  struct Mount {
    Descriptor descriptor;
    std::string directory;
    std::string shown;
  };

  const Mount& mount(Controller controller) const { return mounts_[static_cast<int>(controller)]; }
  std::string relative_path(CgroupFile cgroup_file, std::string_view cgroup) const;

  CgroupVersion version_ = CgroupVersion::v1;
  bool hybrid_ = false;
  std::array<Mount, 3> mounts_;
};

}  // namespace koord::host
