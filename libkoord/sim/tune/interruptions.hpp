#pragma once

#include <array>
#include <csignal>

namespace koord::sim::tuning {

/// While one exists, SIGINT and SIGTERM are counted, and do not end the process.
class Interruptions {
 public:
  Interruptions();
  Interruptions(const Interruptions&) = delete;
  ~Interruptions();

  /// Signals within a second count as one: timeout(1) and wrappers pass on one that the process has also got itself.
  int count() const;

 private:
  static constexpr std::array<int, 2> signals{SIGINT, SIGTERM};

  std::array<struct sigaction, 2> earlier_{};
};

}  // namespace koord::sim::tuning
