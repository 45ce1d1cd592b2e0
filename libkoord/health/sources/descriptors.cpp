#include "health/sources/descriptors.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "health/sweep.hpp"

namespace koord::health {
namespace {

constexpr std::uint64_t standard_streams = 3;

/// False if that is not allowed.
bool find_inotify(int proc, const std::string& directory, const std::vector<std::uint64_t>& numbers,
                  DescriptorUse& use) {
  constexpr std::string_view wanted = "anon_inode:inotify";
  for (const std::uint64_t number : numbers) {
    char target[wanted.size() + 1];
    const ssize_t size = ::readlinkat(proc, (directory + "/" + std::to_string(number)).c_str(), target, sizeof target);
    if (size < 0 && errno == EACCES) return false;
    if (size > 0 && std::string_view(target, size) == wanted) use.inotify.push_back(number);
  }
  return true;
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
    struct stat status {};
    if (::fstatat(proc, directory.c_str(), &status, 0) != 0) continue;
    // Since Linux 6.2 the size is the number of descriptors, which saves listing them. Before, it was 0.
    DescriptorUse use{&process, status.st_uid, live ? static_cast<std::uint64_t>(status.st_size) : 0};
    if (use.count > 0 && use.count <= standard_streams) continue;
    if (use.count == 0 || wants_inotify) {
      const Expected<std::vector<std::uint64_t>> numbers = list_numbers(proc, directory);
      if (numbers) use.count = numbers->size();
      const bool allowed =
          numbers ? !wants_inotify || find_inotify(proc, directory, *numbers, use) : numbers.error().number != EACCES;
      if (!allowed) ++descriptors.denied;
    }
    descriptors.uses.push_back(std::move(use));
  }
  return descriptors;
}

}  // namespace koord::health
