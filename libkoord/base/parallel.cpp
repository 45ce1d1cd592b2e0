#include "base/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

#include "base/platform.hpp"

namespace koord {

std::size_t usable_cores() {
  if (const std::optional<std::size_t> allowed = platform::allowed_cores()) return *allowed;
  return std::max(1U, std::thread::hardware_concurrency());
}

void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  std::size_t first_failed = count;
  std::exception_ptr fault;
  const auto take_turns = [&] {
    for (std::size_t at = next++; at < count; at = next++) {
      try {
        work(at);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(mutex);
        if (at < first_failed) {
          first_failed = at;
          fault = std::current_exception();
        }
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    try {
      while (helpers.size() + 1 < std::min(count, usable_cores())) helpers.emplace_back(take_turns);
    } catch (const std::system_error&) {
      // At a limit on tasks, the threads that did start do all the work.
    }
    take_turns();
  }
  if (fault) std::rethrow_exception(fault);
}

}  // namespace koord
