#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/system.hpp"

namespace koord {

/// Bytes that are put aside, to be read back by this process. Past a few MiB they go to a file in $TMPDIR that has no
/// name, so that nothing is left behind. Where no such file can be written, they stay in memory.
class Spool {
 public:
  struct Extent {
    std::uint64_t offset = 0, length = 0;
  };

  Extent append(std::string_view bytes);
  /// Throws a could-not-run Error if the file cannot be read.
  std::string read(Extent extent) const;

 private:
  bool move_tail_to_file();

  Descriptor file_;
  std::uint64_t bytes_in_file_ = 0;
  /// What comes after those.
  std::string tail_;
  bool can_write_ = true;
};

}  // namespace koord
