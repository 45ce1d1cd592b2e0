#include "base/text.hpp"
#include "health/sweep.hpp"

namespace koord::health {
namespace {

/// Long enough for an ordinary disk read to end.
constexpr Duration recheck_after = std::chrono::milliseconds(250);

struct BlockedTask {
  const Process* process;
  std::uint64_t id;
  std::uint64_t start_ticks;
};

Descriptor open_threads(const Processes& processes, const Process& process) {
  return open_directory(processes.directory.get(), fmt::format("{}/task", process.pid));
}

void find_blocked(const Processes& processes, const Process& process, std::vector<BlockedTask>& blocked) {
  // /proc lists only the first thread of each process.
  if (process.state == 'D') blocked.push_back({&process, process.pid, process.start_ticks});
  if (process.threads <= 1) return;
  const Descriptor threads = open_threads(processes, process);
  for (const std::uint64_t thread : list_numbers(threads).value_or(std::vector<std::uint64_t>())) {
    if (thread == process.pid) continue;
    const std::optional<host::TaskStat> stat = read_stat(threads, thread);
    if (stat && stat->state == 'D') blocked.push_back({&process, thread, stat->start_ticks});
  }
}

bool is_still_blocked(const Processes& processes, const BlockedTask& task) {
  std::optional<host::TaskStat> stat;
  if (task.id == task.process->pid) {
    stat = read_stat(processes.directory, task.id);
  } else if (const Descriptor threads = open_threads(processes, *task.process)) {
    stat = read_stat(threads, task.id);
  }
  return stat && stat->state == 'D' && stat->start_ticks == task.start_ticks;
}

Readings run(Sweep& sweep, const Settings& settings) {
  const Processes& processes = sweep.processes();
  std::vector<BlockedTask> blocked;
  for (const Process& process : processes.all) {
    if (settings.selects(process.name)) find_blocked(processes, process, blocked);
  }
  if (!blocked.empty()) sweep.pause(std::min(recheck_after, sweep.environment().sample_window));
  std::erase_if(blocked, [&](const BlockedTask& task) { return !is_still_blocked(processes, task); });

  std::map<std::string, std::uint64_t> by_process;
  for (const BlockedTask& task : blocked) ++by_process[task.process->label()];
  std::string text = counted(blocked.size(), "blocked task");
  if (!blocked.empty()) text += ": " + name_the_most({by_process.begin(), by_process.end()});
  return {settings.judge("", static_cast<double>(blocked.size()), text.append(processes.caveat()))};
}

}  // namespace

extern const Check d_process_num_check = {.name = "dProcessNum",
                                          .summary = "Threads in uninterruptible sleep in two samples",
                                          .unit = Unit::count,
                                          .limits = {10, 50},
                                          .keys = limit_and_filter_keys,
                                          .run = run};

}  // namespace koord::health
