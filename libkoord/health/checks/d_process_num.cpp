// Source: the state in /proc/PID/stat and /proc/PID/task/TID/stat (fs/proc/array.c).

#include <thread>

#include "base/text.hpp"
#include "health/checks/selection.hpp"

namespace koord::health {
namespace {

struct BlockedTask {
  const Process* process;
  std::uint64_t id;
  std::uint64_t start_ticks;
};

Descriptor open_threads(const Processes& processes, const Process& process) {
  return open_directory(processes.directory.get(), fmt::format("{}/task", process.pid));
}

void find_blocked_tasks(const Processes& processes, const Process& process, std::vector<BlockedTask>& blocked) {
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

class BlockedTasks final : public Check {
 public:
  explicit BlockedTasks(CheckOptions& options)
      : thresholds_(options.take_thresholds()), filter_(options.take_filter()) {}

  Readings run(NodeView& node) const override {
    const Processes& processes = node.processes();
    std::vector<BlockedTask> blocked;
    for (const Process& process : processes.all) {
      if (filter_.selects(process.name)) find_blocked_tasks(processes, process, blocked);
    }
    if (!blocked.empty()) {
      std::this_thread::sleep_until(node.end_of_wait(std::min(second_look_after, node.environment().sample_window)));
      std::erase_if(blocked, [&](const BlockedTask& task) { return !is_still_blocked(processes, task); });
    }

    CountsByProcess by_process;
    for (const BlockedTask& task : blocked) ++by_process[task.process];
    std::string text = counted(blocked.size(), "blocked task");
    const bool is_finding = is_problem(thresholds_.status_of(blocked.size()));
    if (!blocked.empty()) text += ": " + name_top_processes(node, by_process, is_finding);
    text += processes.caveat();
    Readings readings = {judged(thresholds_, "", blocked.size(), text)};
    if (readings[0].status == Status::critical) {
      // One pod may be waiting for its own volume, or be frozen. A sick node blocks others too.
      std::uint64_t most_in_one_pod = 0;
      for (const auto& [pod, count] : sum_by_pod(node, by_process)) most_in_one_pod = std::max(most_in_one_pod, count);
      readings[0].status = worse_of(Status::warning, thresholds_.status_of(blocked.size() - most_in_one_pod));
    }
    report_missing_processes(node, filter_, readings);
    return readings;
  }

 private:
  /// Long enough for an ordinary disk read to end.
  static constexpr Duration second_look_after = std::chrono::milliseconds(250);

  Thresholds thresholds_;
  Filter filter_;
};

}  // namespace

extern const CheckKind d_process_num_check = {
    .name = "dProcessNum",
    .summary = "Threads in uninterruptible sleep in two samples",
    .unit = Unit::count,
    .default_thresholds = {.warning = 10, .critical = 50},
    .make = make_check<BlockedTasks>,
};

}  // namespace koord::health
