#include "health/sources/descriptors.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "health/sweep.hpp"

namespace koord::health {
namespace {

/// They are taken to be no inotify instances, and they are all that most processes have.
constexpr std::uint64_t standard_streams = 3;

/// Gives 0, or the error.
int look_for_inotify(const Descriptor& directory, std::uint64_t number, DescriptorUse& use) {
  constexpr std::string_view wanted = "anon_inode:inotify";
  char target[wanted.size() + 1];
  const ssize_t size = ::readlinkat(directory.get(), std::to_string(number).c_str(), target, sizeof target);
  if (size < 0) return errno;
  if (std::string_view(target, size) == wanted) use.inotify.push_back(number);
  return 0;
}

/// Fills in what the size of the directory does not tell. False if that is not allowed.
bool look_closer(int proc, const std::string& path, bool wants_inotify, DescriptorUse& use) {
  const Descriptor directory = open_directory(proc, path);
  if (!directory) return errno != EACCES;
  // Root may list the descriptors of a process that it may not trace, only to be refused each of them.
  if (DescriptorUse probe; use.count > 0 && look_for_inotify(directory, 0, probe) == EACCES) return false;
  const std::vector<std::uint64_t> numbers = list_numbers(directory).value_or(std::vector<std::uint64_t>());
  use.count = numbers.size();
  return !wants_inotify || std::ranges::none_of(numbers, [&](std::uint64_t number) {
    return number >= standard_streams && look_for_inotify(directory, number, use) == EACCES;
  });
}

}  // namespace

Descriptors read_descriptors(Sweep& sweep) {
  const Processes& processes = sweep.processes();
  const int proc = processes.directory.get();
  const bool wants_inotify = sweep.settings_of("inotify") != nullptr, live = sweep.is_live();
  Descriptors descriptors;
  for (const Process& process : processes.all) {
    if (process.is_kernel_thread || process.state == 'Z') continue;
    const std::string directory = std::to_string(process.pid) + "/fd";
    struct stat status{};
    if (::fstatat(proc, directory.c_str(), &status, 0) != 0) continue;
    // Since Linux 6.2 the size is the number of descriptors, which saves listing them. Before, it was 0.
    DescriptorUse use{&process, status.st_uid, live ? static_cast<std::uint64_t>(status.st_size) : 0};
    if (use.count > 0 && use.count <= standard_streams) continue;
    if ((use.count == 0 || wants_inotify) && !look_closer(proc, directory, wants_inotify, use)) ++descriptors.denied;
    descriptors.uses.push_back(std::move(use));
  }
  return descriptors;
}

}  // namespace koord::health
