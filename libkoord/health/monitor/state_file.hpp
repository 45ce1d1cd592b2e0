#pragma once

#include <functional>

#include "base/file_stamp.hpp"
#include "health/model/state.hpp"

namespace koord::health {

/// The file of --state: see koordctl-health-state(5). It only ever replaces a file that it has seen to be a state.
class StateFile {
 public:
  explicit StateFile(std::string path) : path_(std::move(path)) {}

  /// Gives an empty state if the file is absent, damaged or unreadable, and only the logbook if it is from another
  /// boot. Throws a bad-input Error for a file that is something else, or from a later release.
  State load(const std::string& boot_id);
  /// First takes over into `state` the acknowledgements and silences that others have written since. The file is for
  /// its owner alone, as it quotes the kernel's log. Throws an Error if it cannot.
  void save(State& state);

  // These three take a state of any boot, and throw an Error if there is none.
  State load_existing();
  /// No sweep's save() comes between the reading and the writing.
  void edit(const std::function<void(State&)>& change);
  /// Marks all that the state has seen of the kernel's log and counters as dealt with, and returns the lasting faults
  /// among it.
  std::vector<std::string> acknowledge();

 private:
  /// That of any boot. Nothing where load() gives an empty state.
  std::optional<State> read();
  void take_up_edits(State& state);
  void write(const State& state);

  std::string path_;
  /// Of the state that this object last read or wrote.
  FileStamp stamp_;
  /// Why load() could not tell what the file is, if it could not.
  std::optional<std::string> read_failure_;
};

}  // namespace koord::health
