#include "health/sources/processes.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>

#include <algorithm>

#include "health/sources/node_view.hpp"
#include "host/proc_text.hpp"

namespace koord::health {

std::string Process::label() const { return fmt::format("{} (pid {})", name, pid); }

const Process* Processes::find(std::uint64_t pid) const {
  const auto found = std::ranges::lower_bound(all, pid, {}, &Process::pid);
  return found != all.end() && found->pid == pid ? &*found : nullptr;
}

std::optional<host::TaskStat> read_stat(const Descriptor& directory, std::uint64_t task) {
  const std::string path = std::to_string(task) + "/stat";
  const Descriptor file(::openat(directory.get(), path.c_str(), O_RDONLY | O_CLOEXEC));
  // The whole line comes at once, and a second call for each process to find the end would be a quarter of the calls.
  char line[2048];
  const ssize_t size = file ? ::read(file.get(), line, sizeof line) : -1;
  if (size < 0 && errno != ENOENT && errno != ESRCH) cannot_read({errno, "/proc/" + path});
  if (size <= 0) return std::nullopt;
  std::optional<host::TaskStat> stat = host::parse_task_stat({line, static_cast<std::size_t>(size)});
  if (!stat) throw Error::could_not_run("cannot make sense of /proc/" + path);
  return stat;
}

std::string_view Processes::caveat() const {
  return in_container ? " (only this PID namespace is visible: see --root)" : "";
}

Descriptor open_directory(int parent, const std::string& path) {
  return Descriptor(::openat(parent, path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

std::optional<std::vector<std::uint64_t>> list_numbers(const Descriptor& directory) {
  std::vector<std::uint64_t> numbers;
  alignas(dirent64) char block[8 << 10];
  while (true) {
    // glibc has a function for this only from 2.30.
    const ssize_t size = ::syscall(SYS_getdents64, directory.get(), block, sizeof block);
    if (size < 0) return std::nullopt;
    if (size == 0) return numbers;
    for (ssize_t at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(block + at);
      if (const auto number = host::parse_counter(entry->d_name)) numbers.push_back(*number);
      at += entry->d_reclen;
    }
  }
}

Processes read_processes(NodeView& node) {
  const std::string path = node.root().path("/proc");
  Processes processes{.directory = open_directory(AT_FDCWD, path)};
  if (!processes.directory) cannot_read({errno, path});
  std::optional<std::vector<std::uint64_t>> pids = list_numbers(processes.directory);
  if (!pids) cannot_read({errno, path});
  std::ranges::sort(*pids);
  processes.all.reserve(pids->size());
  for (const std::uint64_t pid : *pids) {
    if (auto stat = read_stat(processes.directory, pid)) processes.all.push_back({*std::move(stat), pid});
  }
  if (processes.all.empty()) throw Error::could_not_run(path + " shows no processes");
  if (!node.is_live()) return processes;
  if (processes.find(1) == nullptr) throw Error::could_not_run(path + " hides other users' processes (hidepid)");
  processes.in_container = std::ranges::none_of(processes.all, &Process::is_kernel_thread);
  return processes;
}

}  // namespace koord::health
