#include "host/root.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <memory>

namespace koord::host {
namespace {

bool is_directory(DIR* parent, const dirent& entry) {
  if (entry.d_type != DT_UNKNOWN) return entry.d_type == DT_DIR;
  struct stat status{};
  return ::fstatat(::dirfd(parent), entry.d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(status.st_mode);
}

}  // namespace

Expected<std::string> read_file_at(int directory, const std::string& path, std::size_t most) {
  const Descriptor file(::openat(directory, path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  if (!file) return system_error(path, errno);
  std::string text;
  char block[16 << 10];
  while (true) {
    const ssize_t count = ::read(file.get(), block, sizeof block);
    if (count == 0) return text;
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return system_error(path, errno);
    text.append(block, count);
    if (text.size() > most) return system_error(path, EFBIG);
  }
}

Expected<std::string> read_file(const std::string& path) { return read_file_at(AT_FDCWD, path); }

Expected<std::vector<std::string>> list_directory(const std::string& path, Entries which) {
  const std::unique_ptr<DIR, int (*)(DIR*)> directory(::opendir(path.c_str()), ::closedir);
  if (!directory) return system_error(path, errno);
  std::vector<std::string> names;
  errno = 0;
  while (const dirent* entry = ::readdir(directory.get())) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != ".." && (which == Entries::all || is_directory(directory.get(), *entry))) {
      names.emplace_back(name);
    }
    errno = 0;
  }
  if (errno != 0) return system_error(path, errno);
  std::sort(names.begin(), names.end());
  return names;
}

Root::Root(std::string_view prefix) : prefix_(prefix) {
  while (prefix_.ends_with('/')) prefix_.pop_back();
}

void Root::check() const {
  if (struct stat root{}; ::stat(path("/").c_str(), &root) != 0) {
    throw Error::bad_input("--root: " + system_error(prefix_).value().text());
  }
}

bool Root::exists(std::string_view host_path) const { return ::access(path(host_path).c_str(), F_OK) == 0; }

}  // namespace koord::host
