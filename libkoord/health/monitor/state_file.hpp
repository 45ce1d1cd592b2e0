#pragma once

#include "base/file_stamp.hpp"
#include "health/model/state.hpp"

namespace koord::health {

/// The file of --state: see koordctl-health-state(5). It only ever replaces a file that it has seen to be a state.
class StateFile {
 public:
  explicit StateFile(std::string path) : path_(std::move(path)) {}

  /// Gives an empty state if the file is absent, damaged, unreadable or from another boot. Throws a bad-input Error for
  /// a file that is something else, or from a later release.
  State load(const std::string& boot_id);
  /// For its owner alone, as it quotes the kernel's log. Throws an Error if it cannot.
  void save(const State& state);

  /// Marks all that the state has seen of the kernel's log as dealt with, and returns the lasting faults among it.
  /// Throws an Error if there is no state.
  std::vector<LastingMessage> acknowledge();
  /// Takes over into `state` what acknowledge() has written since this object last wrote the file. Throws as
  /// load() does.
  void take_up_acknowledgement(State& state);

 private:
  /// That of any boot. Nothing where load() gives an empty state for another reason.
  std::optional<State> read();

  std::string path_;
  FileStamp stamp_;
  /// Why load() could not tell what the file is, if it could not.
  std::optional<std::string> read_failure_;
};

}  // namespace koord::health
