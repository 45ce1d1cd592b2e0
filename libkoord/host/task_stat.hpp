#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// Parsers of the files in /proc/PID. Each gives nothing for a text that it cannot make out.
namespace koord::host {

struct TaskStat {
  std::string name;  // any bytes at all
  char state = '?';
  bool is_kernel_thread = false;
  std::uint64_t parent = 0;
  std::uint64_t threads = 0;
  std::uint64_t start_ticks = 0;  // tells a task from an earlier one with the same id
  std::uint64_t resident_pages = 0;

  /// A leader that exits before its other threads also shows Z, but its process lives.
  bool is_zombie() const { return state == 'Z' && threads <= 1; }
};
/// /proc/PID/stat and /proc/PID/task/TID/stat
std::optional<TaskStat> parse_task_stat(std::string_view text);

/// From /proc/PID/status: whether the process is root's, has CAP_SYS_ADMIN, and is in the PID namespace of that /proc.
/// Of a pod's processes, only those of a privileged container with hostPID are.
bool has_full_privileges(std::string_view text);

/// The soft limit on descriptors in /proc/PID/limits. Nothing if unlimited.
std::optional<std::uint64_t> parse_open_files_limit(std::string_view text);

/// The watches in /proc/PID/fdinfo/FD of an inotify instance.
std::uint64_t count_inotify_watches(std::string_view text);

}  // namespace koord::host
