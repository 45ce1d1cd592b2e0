#pragma once

#include "base/duration.hpp"
#include "health/model/silence.hpp"

/// `health silence` and `health unsilence`, which change the state of a job or daemon.
namespace koord::health {

struct SilenceOptions {
  std::string state_path;
  std::vector<std::string> checks;
  /// One of these two is given.
  std::string until;
  Duration length{};
  std::string reason;
  bool reopens_node = false;
};

/// Replaces any silence that the state has for these checks. Throws a bad-input Error for bad options, and for a check
/// that the state's last sweep did not run.
Silence silence_checks(const SilenceOptions& options);

/// Returns the silences that it ended.
Silences unsilence_checks(const std::string& state_path, const std::vector<std::string>& checks);

}  // namespace koord::health
