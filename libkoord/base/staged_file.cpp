#include "base/staged_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <array>
#include <atomic>
#include <climits>
#include <csignal>
#include <cstdio>
#include <mutex>
#include <random>

#include "base/platform.hpp"

namespace koord {
namespace {

/// The paths that a signal handler removes. No command has more than a few outputs at once.
std::array<std::atomic<const char*>, 8> staged_paths;

void remove_staged_files_and_end(int signal) {
  for (const std::atomic<const char*>& slot : staged_paths) {
    if (const char* path = slot.load()) ::unlink(path);
  }
  std::raise(signal);
  // A container's first process is not ended by a signal's default action.
  ::_exit(128 + signal);
}

/// A signal that the command ignores or handles itself is left to it.
void clean_up_on_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    if (::sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_handler = remove_staged_files_and_end;
    action.sa_flags = SA_RESETHAND | SA_NODEFER;
    ::sigaction(signal, &action, nullptr);
  }
}

void replace_staged_path(const char* old_path, const char* new_path) {
  for (std::atomic<const char*>& slot : staged_paths) {
    const char* expected = old_path;
    if (slot.compare_exchange_strong(expected, new_path)) return;
  }
}

void take_over_access(const std::string& path, const struct stat& old, unsigned mode, int file) {
  constexpr auto same_owner = static_cast<uid_t>(-1);
  const bool has_old_group = ::fchown(file, old.st_uid, old.st_gid) == 0 || ::fchown(file, same_owner, old.st_gid) == 0;
  unsigned permissions = old.st_mode & mode;
  if (has_old_group) {
    platform::copy_access_list(path, file);
  } else {
    // Our own group gets what it had before, when it was among the others.
    permissions = (permissions & ~S_IRWXG) | (permissions & S_IRWXO) << 3;
  }
  ::fchmod(file, permissions);
}

}  // namespace

StagedFile::StagedFile(Destination destination, std::string name, unsigned mode)
    : destination_(std::move(destination)), name_(std::move(name)) {
  static std::once_flag once;
  std::call_once(once, clean_up_on_signals);

  constexpr std::size_t longest_stem = NAME_MAX - 20;
  std::random_device random;
  path_ = fmt::format("{}{}.{:08x}{:04x}.tmp", destination_.directory(),
                      destination_.file_name().substr(0, longest_stem), random(), random() & 0xffff);
  struct stat old{};
  const bool replaces = ::lstat(destination_.path.c_str(), &old) == 0 && S_ISREG(old.st_mode);
  file_ = Descriptor(::open(path_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, replaces ? 0600 : mode));
  if (!file_) fail_to_write(name_, errno);
  replace_staged_path(nullptr, path_.c_str());
  if (replaces) take_over_access(destination_.path, old, mode, file_.get());
}

StagedFile::~StagedFile() {
  if (!is_published_) ::unlink(path_.c_str());
  replace_staged_path(path_.c_str(), nullptr);
}

void StagedFile::publish() {
  if (::fsync(file_.get()) != 0) fail_to_write(name_, errno);
  if (::rename(path_.c_str(), destination_.path.c_str()) != 0) fail_to_write(name_, errno);
  is_published_ = true;
  const Descriptor directory(::open(destination_.directory().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (directory) ::fsync(directory.get());
}

}  // namespace koord
