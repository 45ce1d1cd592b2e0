#pragma once

#include "base/duration.hpp"

namespace koord::log {

/// For a thread that must answer in time, as the log may be on a slow disk, or in a pipe that nobody reads. While this
/// lasts, the thread waits for its lines for at most `most` in all, and another thread writes the rest later. Lines
/// beyond a thousand that wait are dropped. It does not nest.
class Patience {
 public:
  explicit Patience(Duration most);
  Patience(const Patience&) = delete;
  ~Patience();
};

}  // namespace koord::log
