#pragma once

#include <string>

#include "hook/apply/journal.hpp"
#include "hook/apply/state_file.hpp"
#include "hook/plan/planner.hpp"

/// The state directory: the journal, and the list of paused pods.
namespace koord::hook {

/// When each pod's pause ends, in seconds since 1970. Nothing for one that lasts until it is resumed.
using Pauses = std::map<std::string, std::optional<std::int64_t>>;

// These need no lock, as the files are replaced whole. A pause that has run out is left out.
Pauses read_pauses(const HostPaths& paths);
PausedPods read_paused_pods(const HostPaths& paths);
Journal read_journal(const HostPaths& paths);
/// Whether the journal was last written before the node booted, going by the clock. False if that is not known.
bool is_journal_from_earlier_boot(const HostPaths& paths);
/// As the disk was full when they were last written.
bool is_journal_in_memory(const HostPaths& paths);
bool are_pauses_in_memory(const HostPaths& paths);

/// The right to change the node and the state directory, which one process or thread has at a time. The kernel takes
/// it back from one that dies. A file that cannot be written throws a could-not-run Error, and stays as it was.
class StateLock {
 public:
  /// Creates the directory, and waits for its turn.
  explicit StateLock(const HostPaths& paths, WhenFull when_full = WhenFull::use_memory);

  Journal journal();
  /// Synced when it returns.
  void save(const Journal& journal);
  /// For after the writes, when what has been saved is still enough to take them back.
  void save_or_warn(const Journal& journal, Diagnostics& diagnostics);
  /// Replaces any pause that the pod has.
  void pause(const std::string& pod, std::optional<std::int64_t> until);
  /// False if it was not paused.
  bool resume(const std::string& pod);
  /// Moves what is in memory back to the disk, if that has room again.
  void move_to_disk() const;

 private:
  void save(const Pauses& pauses) const;

  HostPaths paths_;
  WhenFull when_full_;
  Descriptor lock_;
  std::string saved_journal_;
};

/// Held by a daemon that writes, so that `undo` can tell that its work will not last. Throws if another has it: a
/// runtime refuses a container that two plugins adjust alike.
Descriptor announce_daemon(const HostPaths& paths);
bool is_daemon_running(const HostPaths& paths);

}  // namespace koord::hook
