// Source: the count of threads in /proc/loadavg (fs/proc/loadavg.c), /proc/sys/kernel/pid_max (kernel/pid.c) and
// /proc/sys/kernel/threads-max (kernel/fork.c).

#include "health/checks/check.hpp"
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
    if (reading.status != Status::ok) reading.text += name_thread_holders(node);
    return {reading};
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
