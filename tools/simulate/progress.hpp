#pragma once

#include <chrono>
#include <string_view>

namespace koord::simulate {

/// A line on stderr that appears once a run has taken a while. On a terminal it is redrawn, and wiped at the end; in a
/// log it is added now and then.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  ~Progress() { wipe(); }

  /// "placing pods: 1024 of 8152"
  void show(std::string_view activity, std::size_t done, std::size_t total);
  void wipe();

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point next_ = Clock::now() + std::chrono::seconds(1);
  bool is_on_screen_ = false;
};

}  // namespace koord::simulate
