// Source: the count of threads in /proc/loadavg (fs/proc/loadavg.c), /proc/sys/kernel/pid_max (kernel/pid.c) and
// /proc/sys/kernel/threads-max (kernel/fork.c).

#include "base/text.hpp"
#include "health/checks/check.hpp"
#include "health/sources/kernel_release.hpp"
#include "host/proc_text.hpp"
#include "host/system_stats.hpp"

namespace koord::health {
namespace {

std::string name_thread_holders(NodeView& node) {
  std::map<std::string, std::uint64_t> by_name;
  try {
    for (const Process& process : node.processes().all) by_name[process.name] += process.threads;
  } catch (const Error&) {
    return "";  // the finding stands without them
  }
  return ": " + name_the_most({by_name.begin(), by_name.end()});
}

/// From Linux 6.14, kernel.pid_max is that of the reader's PID namespace, through whichever /proc it is read. The
/// node's own limit binds all the same.
bool is_pid_max_hidden(const NodeView& node) {
  if (!is_linux_at_least(node.root(), 6, 14)) return false;
  // NSpid has our pid in the namespace of that /proc, and in each one below it.
  const std::string status = node.root().read("/proc/self/status").value_or("");
  for (const std::string_view line : split(status, "\n")) {
    if (host::Words words(line); words.next() == "NSpid:") return !words.skip(1).next().empty();
  }
  return false;
}

class ProcessNum final : public Check {
 public:
  explicit ProcessNum(CheckOptions& options) : thresholds_(options.take_thresholds()) {}

  Readings run(NodeView& node) const override {
    const std::uint64_t threads = node.read("/proc/loadavg", host::parse_loadavg).threads;
    const std::uint64_t pid_max = node.read("/proc/sys/kernel/pid_max", host::parse_single_counter);
    const std::uint64_t threads_max = node.read("/proc/sys/kernel/threads-max", host::parse_single_counter);
    const std::uint64_t most = std::min(pid_max, threads_max);
    if (most == 0) return unknown("the kernel's limit on threads reads as 0");
    const std::string_view sysctl = most == pid_max ? "kernel.pid_max" : "kernel.threads-max";
    Reading reading =
        judged(thresholds_, "", percent(threads, most), fmt::format("{} threads of {} ({})", threads, most, sysctl));
    if (reading.status != Status::ok) reading.text += name_thread_holders(node) + name_owners_of_tasks(node);
    if (!is_pid_max_hidden(node)) return {reading};
    return {reading,
            {.subject = "kernel.pid_max",
             .status = Status::unknown,
             .text = "the node's kernel.pid_max cannot be seen from this PID namespace: a pod needs hostPID"}};
  }

 private:
  Thresholds thresholds_;
};

}  // namespace

extern const CheckKind process_num_check = {
    .name = "processNum",
    .summary = "Processes and threads, as a share of the kernel's limit",
    .default_thresholds = {.warning = 80, .critical = 90},
    .make = make_check<ProcessNum>,
};

}  // namespace koord::health
