#pragma once

#include "hook/plan/target_node.hpp"

namespace koord::hook {

/// What to do with a file that the state directory's disk has no room for.
enum class WhenFull { fail, use_memory };

/// One file of the state directory. While that disk is full, the file is kept under /var/run, which is memory, and
/// counts before the older one on the disk. So it lasts as long as the cgroups do. Any number of processes may read
/// it, and one at a time may change it. What cannot be done throws a could-not-run Error, and changes nothing.
class StateFile {
 public:
  StateFile(const HostPaths& paths, std::string_view name, unsigned mode = 0644);

  struct Text {
    std::string path;
    std::string bytes;
  };
  /// Nothing if there is no such file.
  std::optional<Text> read() const;
  /// Replaces it whole. It is synced when this returns.
  void write(std::string_view bytes, WhenFull when_full) const;
  void remove() const;

  bool is_in_memory() const;
  /// Does nothing unless it is in memory, and the disk has room again.
  void move_to_disk() const;
  /// Removes what a writer that was killed had not yet renamed.
  void remove_leftovers() const;

 private:
  /// False if the disk is full.
  bool try_disk(std::string_view bytes) const;

  std::string name_;
  unsigned mode_;
  std::string directory_;
  std::string memory_directory_;  // empty if the state directory does not exist
};

/// The directory under /var/run that goes with the state directory. Empty if that does not exist.
std::string memory_directory_of(const HostPaths& paths);
/// Makes both, and returns the former. Throws a could-not-run Error.
std::string make_memory_directory(const HostPaths& paths);

/// With its parents. Whatever the umask, nobody else may put a file there. Throws a could-not-run Error.
void make_state_directory(const std::string& directory);

}  // namespace koord::hook
