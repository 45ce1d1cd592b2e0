#pragma once

#include <string>

#include "hook/apply/journal.hpp"
#include "hook/plan/planner.hpp"

/// The state directory: the journal, and the list of paused pods.
namespace koord::hook {

std::string paused_pods_path(const std::string& directory);
/// Needs no lock, as the file is replaced whole.
PausedPods read_paused_pods(const std::string& directory);
Journal read_journal(const std::string& directory);

/// The right to change the node and the state directory, which one process or thread has at a time. The kernel takes
/// it back from one that dies. A file that cannot be written throws a could-not-run Error, and stays as it was.
class StateLock {
 public:
  /// Creates the directory, and waits for its turn.
  explicit StateLock(std::string directory);

  Journal journal();
  /// On disk when it returns.
  void save(const Journal& journal);
  /// For after the writes, when what is on disk is still enough to take them back.
  void save_or_warn(const Journal& journal, Diagnostics& diagnostics);
  /// False if it already was as asked.
  bool set_paused(const std::string& pod, bool paused);

 private:
  void replace(std::string_view name, const std::string& text, bool is_empty) const;

  std::string directory_;
  Descriptor lock_;
  std::string saved_journal_;
};

/// Held by a daemon that writes, so that `undo` can tell that its work will not last. Throws if another has it: a
/// runtime refuses a container that two plugins adjust alike.
Descriptor announce_daemon(const std::string& directory);
bool is_daemon_running(const std::string& directory);

}  // namespace koord::hook
