#include "hook/daemon/timed_writer.hpp"

namespace koord::hook {

bool TimedWriter::run(std::chrono::steady_clock::time_point deadline, std::function<void()> write) {
  const auto has_ended = [&] { return last_write_.wait_until(deadline) == std::future_status::ready; };
  const std::scoped_lock lock(mutex_);
  if (last_write_.valid() && !has_ended()) return false;
  last_write_ = std::async(std::launch::async, std::move(write));
  return has_ended();
}

}  // namespace koord::hook
