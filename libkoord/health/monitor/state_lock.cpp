#include "health/monitor/state_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <thread>

#include "health/sources/blocking_calls.hpp"

namespace koord::health {
namespace {

bool is_still_at(const Descriptor& file, const std::string& path) {
  struct stat opened{};
  struct stat named{};
  if (::fstat(file.get(), &opened) != 0 || ::stat(path.c_str(), &named) != 0) return false;
  return opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

}  // namespace

Descriptor lock_state(const std::string& path) {
  const Deadline deadline = Clock::now() + std::chrono::seconds(10);
  while (Clock::now() < deadline) {
    // The lock is on the state itself, which only its owner can open.
    Descriptor file(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
    if (!file) break;
    if (::flock(file.get(), LOCK_EX | LOCK_NB) == 0) {
      // Whoever had the last turn may have replaced the file since it was opened.
      if (is_still_at(file, path)) return file;
    } else if (errno == EWOULDBLOCK) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    } else {
      break;
    }
  }
  return Descriptor();
}

}  // namespace koord::health
