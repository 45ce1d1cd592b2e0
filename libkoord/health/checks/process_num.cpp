#include "health/sweep.hpp"
#include "host/system_stats.hpp"

namespace koord::health {
namespace {

std::string name_culprits(Sweep& sweep) {
  std::map<std::string, std::uint64_t> by_name;
  try {
    for (const Process& process : sweep.processes().all) by_name[process.name] += process.threads;
  } catch (const Error&) {
    return "";  // the finding stands without them
  }
  return ": " + name_the_most({by_name.begin(), by_name.end()});
}

Readings run(Sweep& sweep, const Settings& settings) {
  const std::uint64_t threads = sweep.read("/proc/loadavg", host::parse_loadavg).threads;
  const std::uint64_t pid_max = sweep.read("/proc/sys/kernel/pid_max", host::parse_single_counter);
  const std::uint64_t threads_max = sweep.read("/proc/sys/kernel/threads-max", host::parse_single_counter);
  const std::uint64_t most = std::min(pid_max, threads_max);
  if (most == 0) return unknown("the kernel's limit on threads reads as 0");
  Reading reading = settings.judge(
      "", percent(static_cast<double>(threads), static_cast<double>(most)),
      fmt::format("{} threads of {} ({})", threads, most, most == pid_max ? "kernel.pid_max" : "kernel.threads-max"));
  if (reading.status != Status::ok) reading.text += name_culprits(sweep);
  return {reading};
}

}  // namespace

extern const Check process_num_check = {.name = "processNum",
                                        .summary = "Processes and threads, as a share of the kernel's limit",
                                        .limits = {80, 90},
                                        .keys = limit_keys,
                                        .run = run};

}  // namespace koord::health
