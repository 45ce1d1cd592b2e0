#include "base/destination.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <climits>
#include <filesystem>
#include <optional>

#include "base/platform.hpp"
#include "base/system.hpp"
#include "base/text.hpp"

namespace koord {
namespace {

/// As in Linux.
constexpr int most_links = 40;

std::optional<int> descriptor_named_by(const Destination& step) {
  if (step.path == "/dev/stdout") return STDOUT_FILENO;
  if (step.path == "/dev/stderr") return STDERR_FILENO;
  const std::optional<std::int64_t> number = parse_integer(step.file_name());
  if (!number || *number < 0 || *number > INT_MAX) return std::nullopt;
  for (const char* ours : {"/dev/fd/", "/proc/self/fd/", "/proc/thread-self/fd/"}) {
    std::error_code absent;
    if (step.directory() == ours || std::filesystem::equivalent(step.directory(), ours, absent)) return *number;
  }
  return std::nullopt;
}

/// All that this program opens itself is closed on exec.
bool is_inherited(int descriptor) {
  const int flags = ::fcntl(descriptor, F_GETFD);
  return flags >= 0 && (flags & FD_CLOEXEC) == 0;
}

/// The rule of Linux's fs.protected_symlinks and fs.protected_regular, which a rename does not go through.
bool is_planted(const struct stat& entry, const std::string& directory) {
  // Only root makes a device, though in a user namespace it shows as a stranger's.
  if (S_ISCHR(entry.st_mode)) return false;
  struct stat parent{};
  if (::stat(directory.c_str(), &parent) != 0) return false;
  const bool is_shared = (parent.st_mode & S_ISVTX) != 0 && (parent.st_mode & (S_IWOTH | S_IWGRP)) != 0;
  return is_shared && entry.st_uid != ::geteuid() && entry.st_uid != parent.st_uid;
}

}  // namespace

Destination Destination::of(const std::string& path) {
  if (path == "-") return {Kind::descriptor, path, STDOUT_FILENO};
  Destination step{Kind::file, path};
  for (int links = 0; links <= most_links; ++links) {
    if (const std::optional<int> descriptor = descriptor_named_by(step)) {
      if (!is_inherited(*descriptor)) fail_to_write(path, EBADF);
      return {Kind::descriptor, path, *descriptor};
    }
    struct stat entry{};
    if (::lstat(step.path.c_str(), &entry) != 0) {
      if (errno != ENOENT) fail_to_write(path, errno);
      return step;
    }
    if (S_ISDIR(entry.st_mode)) fail_to_write(path, EISDIR);
    if (is_planted(entry, step.directory())) {
      throw Error::bad_input("belongs to another user and is in a shared directory, so it is left alone",
                             {.file = step.path}, "choose another path");
    }
    if (S_ISREG(entry.st_mode)) return step;
    if (!S_ISLNK(entry.st_mode) || platform::is_in_procfs(step.directory())) return {Kind::stream, step.path};
    std::error_code error;
    const std::filesystem::path target = std::filesystem::read_symlink(step.path, error);
    if (error) fail_to_write(path, error.value());
    step.path = step.directory() / target;
  }
  fail_to_write(path, ELOOP);
}

std::string Destination::directory() const {
  const std::size_t slash = path.rfind('/');
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

std::string Destination::file_name() const { return path.substr(path.rfind('/') + 1); }

WriteError::WriteError(const std::string& name, int number)
    : Error(could_not_run("cannot write " + name + ": " + errno_text(number)).with_code("cannot-write")),
      number_(number) {}

void fail_to_write(const std::string& name, int number) {
  const WriteError error(name, number);
  errno = number;
  throw WriteError(error);
}

}  // namespace koord
