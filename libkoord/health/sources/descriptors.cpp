#include "health/sources/descriptors.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "health/sources/node_view.hpp"

namespace koord::health {
namespace {

/// They are taken to be no inotify instances, and they are all that most processes have.
constexpr std::uint64_t standard_streams = 3;

std::string descriptor_directory(const Process& process) { return std::to_string(process.pid) + "/fd"; }

}  // namespace

std::vector<OpenDescriptors> count_descriptors(NodeView& node) {
  const Processes& processes = node.processes();
  std::vector<OpenDescriptors> counts;
  for (const Process& process : processes.all) {
    if (process.is_kernel_thread || process.state == 'Z') continue;
    const std::string path = descriptor_directory(process);
    struct stat status{};
    if (::fstatat(processes.directory.get(), path.c_str(), &status, 0) != 0) continue;
    // Since Linux 6.2 the directory's size is the number of descriptors (fs/proc/fd.c). Before, it was 0.
    std::uint64_t count = node.is_live() ? status.st_size : 0;
    if (count > 0 && count <= standard_streams) continue;
    if (count == 0) {
      const auto numbers = list_numbers(open_directory(processes.directory.get(), path));
      count = numbers ? numbers->size() : 0;
    }
    counts.push_back({&process, status.st_uid, count});
  }
  return counts;
}

std::optional<std::vector<std::uint64_t>> find_inotify_instances(const Processes& processes, const Process& process) {
  constexpr std::string_view inotify_link = "anon_inode:inotify";
  const Descriptor directory = open_directory(processes.directory.get(), descriptor_directory(process));
  if (!directory && errno == EACCES) return std::nullopt;
  std::vector<std::uint64_t> instances;
  for (const std::uint64_t number : list_numbers(directory).value_or(std::vector<std::uint64_t>())) {
    if (number < standard_streams) continue;
    char target[inotify_link.size() + 1];
    const ssize_t size = ::readlinkat(directory.get(), std::to_string(number).c_str(), target, sizeof target);
    // Root may list the descriptors of a process that it may not trace, only to be refused each of them.
    if (size < 0 && errno == EACCES) return std::nullopt;
    if (size > 0 && std::string_view(target, size) == inotify_link) instances.push_back(number);
  }
  return instances;
}

}  // namespace koord::health
