#pragma once

#include <string>

#include "base/destination.hpp"
#include "base/system.hpp"

namespace koord {

/// A new file, NAME.RANDOM.tmp, that takes the place of NAME in one step. Until then it is removed by the destructor,
/// and by SIGINT, SIGTERM or SIGHUP if those end the process.
class StagedFile {
 public:
  /// `name` is for messages. The file takes over the owner, group and permissions of the one that it is to replace, as
  /// far as the process may set them, but has no permission outside `mode`.
  StagedFile(Destination destination, std::string name, unsigned mode);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  int descriptor() const { return file_.get(); }
  /// Syncs and renames it.
  void publish();

 private:
  Destination destination_;
  std::string name_;
  std::string path_;
  Descriptor file_;
  bool is_published_ = false;
};

}  // namespace koord
