#include "health/sources/mount_probe.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

namespace koord::health {
namespace {

/// Other threads may have held locks at the fork, so this makes only system calls.
[[noreturn]] void probe_as_child(MountProbe probe, const char* path, const char* lock_path, std::int64_t lock_offset,
                                 pid_t parent, MountUsage& usage) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(1);
  ::prctl(PR_SET_NAME, "koordctl-probe");
  // We never have more open. close_range() would need Linux 5.9 and glibc 2.34.
  constexpr int most_descriptors = 1024;
  for (int number = 0; number < most_descriptors; ++number) ::close(number);
  const int file = ::open(lock_path, O_RDWR | O_CREAT | O_NOFOLLOW, 0600);
  // Another user's file could be kept locked for ever.
  if (struct stat status{}; ::fstat(file, &status) == 0 && status.st_uid == ::geteuid()) {
    struct flock byte = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = lock_offset, .l_len = 1};
    ::fcntl(file, F_SETLKW, &byte);
  }
  usage = probe(path);
  ::_exit(0);
}

}  // namespace

MountUsage probe_shared_mount(const char* path) {
  struct statvfs counts{};
  if (::statvfs(path, &counts) != 0) return {.error = errno};
  const auto bytes = [&](fsblkcnt_t blocks) { return static_cast<double>(blocks) * counts.f_frsize; };
  return {.used_bytes = bytes(counts.f_blocks - std::min(counts.f_blocks, counts.f_bfree)),
          .available_bytes = bytes(counts.f_bavail),
          .inodes = counts.f_files,
          .free_inodes = counts.f_ffree};
}

MountUsage probe_local_mount(const char* path) {
  MountUsage usage = probe_shared_mount(path);
  struct stat status{};
  const bool is_found = ::stat(path, &status) == 0;
  usage.is_shut_down = !is_found && errno == EIO;
  if (is_found && usage.error == 0) usage.device = status.st_dev;
  return usage;
}

MountUsage probe_mount_in_child(MountProbe probe, const std::string& path, const std::string& lock_path,
                                std::int64_t lock_offset) {
  void* page = ::mmap(nullptr, sizeof(MountUsage), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) return {.error = errno};
  MountUsage& shared = *new (page) MountUsage{.error = EINTR};
  const pid_t parent = ::getpid();
  const pid_t child = ::fork();
  if (child == 0) probe_as_child(probe, path.c_str(), lock_path.c_str(), lock_offset, parent, shared);
  if (child < 0) shared.error = errno;
  while (child > 0 && ::waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
  const MountUsage usage = shared;
  ::munmap(page, sizeof(MountUsage));
  return usage;
}

}  // namespace koord::health
