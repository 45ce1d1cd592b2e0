#include <fcntl.h>
#include <linux/limits.h>
#include <linux/magic.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/platform.hpp"

namespace koord::platform {

std::optional<std::size_t> allowed_cores() {
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) != 0) return std::nullopt;
  return CPU_COUNT(&allowed);
}

void* map_huge_pages(std::size_t bytes) {
  void* region = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (region == MAP_FAILED) return nullptr;
  ::madvise(region, bytes, MADV_HUGEPAGE);
  return region;
}

timespec modified_at(const struct stat& file) { return file.st_mtim; }

timespec changed_at(const struct stat& file) { return file.st_ctim; }

bool is_in_procfs(const std::string& directory) {
  struct statfs filesystem{};
  return ::statfs(directory.c_str(), &filesystem) == 0 && filesystem.f_type == PROC_SUPER_MAGIC;
}

void copy_access_list(const std::string& from, int to) {
  constexpr const char* attribute = "system.posix_acl_access";
  std::string list(XATTR_SIZE_MAX, '\0');
  const ssize_t size = ::getxattr(from.c_str(), attribute, list.data(), list.size());
  if (size > 0) ::fsetxattr(to, attribute, list.data(), size, 0);
}

int open_pipe(int (&ends)[2]) { return ::pipe2(ends, O_CLOEXEC); }

int open_stream_socket(int family, Blocking blocking) {
  return ::socket(family, SOCK_STREAM | SOCK_CLOEXEC | (blocking == Blocking::no ? SOCK_NONBLOCK : 0), 0);
}

int open_signal_descriptor(const sigset_t& signals) { return ::signalfd(-1, &signals, SFD_CLOEXEC); }

}  // namespace koord::platform
