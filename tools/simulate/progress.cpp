#include "simulate/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "base/log.hpp"

namespace koord::simulate {

constexpr const char* wipe_line = "\r\033[K";

void Progress::wipe() {
  if (is_on_screen_) std::fputs(wipe_line, stderr);
  is_on_screen_ = false;
}

void Progress::show(std::string_view activity, std::size_t done, std::size_t total) {
  const Clock::time_point now = Clock::now();
  if (now < next_) return;
  const std::string line =
      done <= total ? fmt::format("{}: {} of {}", activity, done, total) : fmt::format("{}: trying again", activity);
  is_on_screen_ = isatty(STDERR_FILENO) != 0;
  next_ = now + std::chrono::milliseconds(is_on_screen_ ? 200 : 10'000);
  if (is_on_screen_) {
    std::fputs((wipe_line + line).c_str(), stderr);
  } else {
    log::info("{}", line);
  }
}

}  // namespace koord::simulate
