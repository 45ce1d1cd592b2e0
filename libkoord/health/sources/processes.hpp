#pragma once

#include <optional>
#include <vector>

#include "base/system.hpp"
#include "host/task_stat.hpp"

namespace koord::health {

class NodeView;

struct Process : host::TaskStat {
  std::uint64_t pid = 0;

  /// "nginx (pid 812)"
  std::string label() const;
};

/// The one pass over /proc. cmdline and environ are never opened: they can block on a stuck process, and they hold
/// secrets.
struct Processes {
  Descriptor directory;       // /proc, for a closer look at some of them
  std::vector<Process> all;   // by pid
  bool in_container = false;  // only our own PID namespace is visible

  /// Null if there is none.
  const Process* find(std::uint64_t pid) const;
  /// What a count of processes must add to its message.
  std::string_view caveat() const;
};

Processes read_processes(NodeView& node);

/// Look-ups in /proc are slow, so a directory is opened once for all its files. Sets errno if it fails.
Descriptor open_directory(int parent, const std::string& path);
/// The names in a directory that are numbers, in the kernel's order. Sets errno if it fails.
std::optional<std::vector<std::uint64_t>> list_numbers(const Descriptor& directory);
/// From /proc or a process's task directory. Nothing if the task has gone.
std::optional<host::TaskStat> read_stat(const Descriptor& directory, std::uint64_t task);

}  // namespace koord::health
