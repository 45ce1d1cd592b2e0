#include "base/file_stamp.hpp"

#include <sys/stat.h>

#include "base/platform.hpp"

namespace koord {

FileStamp FileStamp::of(const std::string& path) {
  if (path == "-") return {.kind = Kind::stream};
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return {};
  if (S_ISSOCK(status.st_mode)) {
    // Its mtime is when it was bound. Its ctime would also move with a chmod, or a new SELinux label.
    const timespec bound = platform::modified_at(status);
    return {Kind::socket, status.st_dev, status.st_ino, 0, bound.tv_sec, bound.tv_nsec};
  }
  if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) return {.kind = Kind::stream};
  // The ctime, because `cp -p` and rsync set the mtime back.
  const timespec changed = platform::changed_at(status);
  const Kind kind = S_ISDIR(status.st_mode) ? Kind::directory : Kind::file;
  return {kind, status.st_dev, status.st_ino, status.st_size, changed.tv_sec, changed.tv_nsec};
}

}  // namespace koord
