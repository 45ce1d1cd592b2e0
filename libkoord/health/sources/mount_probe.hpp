#pragma once

#include <cstdint>
#include <string>

namespace koord::health {

/// What statvfs says of a path.
struct MountUsage {
  int error = 0;
  std::uint64_t device = 0;  // 0: not looked up
  /// XFS goes on answering statvfs once it has shut down, and fails all else with EIO.
  bool is_shut_down = false;
  double used_bytes = 0;
  double available_bytes = 0;  // to ordinary users
  std::uint64_t inodes = 0;
  std::uint64_t free_inodes = 0;
};

/// Each makes only system calls.
using MountProbe = MountUsage (*)(const char* path);
/// Asks a server no more than it must.
MountUsage probe_shared_mount(const char* path);
/// It also looks up the device, and whether the filesystem is shut down.
MountUsage probe_local_mount(const char* path);

/// For a path that leads to, or through, a server that may be dead. A call to that can resist even SIGKILL, and one
/// such thread would keep our caller from reaping us and from seeing our output end. So a fork makes the call, holding
/// none of our descriptors. It first waits for byte `lock_offset` of the lock file, so that runs do not pile up behind
/// a blocked one.
MountUsage probe_mount_in_child(MountProbe probe, const std::string& path, const std::string& lock_path,
                                std::int64_t lock_offset);

}  // namespace koord::health
