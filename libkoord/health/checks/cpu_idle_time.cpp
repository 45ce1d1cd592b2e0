#include <numeric>

#include "health/sweep.hpp"
#include "host/system_stats.hpp"

namespace koord::health {
namespace {

using host::CpuTimes;

Counters sample(Sweep& sweep, const Settings& /*settings*/) {
  return Counters{{"cpu", sweep.read("/proc/stat", host::parse_cpu_times).ticks}};
}

Readings run(Sweep& sweep, const Settings& settings) {
  const Change change = sweep.measure(settings);
  const std::vector<double> ticks = change.rise("cpu");
  const double total = std::accumulate(ticks.begin(), ticks.end(), 0.0);
  if (total == 0) {
    return sweep.is_live() ? unknown("no CPU time passed between the samples")
                           : skipped("the CPU counters of a captured tree stand still");
  }
  const auto share = [&](double part) { return value_text(percent(part, total), Unit::percent); };
  const double idle = ticks[CpuTimes::idle] + ticks[CpuTimes::iowait];
  return {settings.judge("", percent(idle, total),
                         fmt::format("{} idle over {}s (user {}, system {}, iowait {}, steal {})", share(idle),
                                     number_text(change.seconds), share(ticks[CpuTimes::user] + ticks[CpuTimes::nice]),
                                     share(ticks[CpuTimes::system] + ticks[CpuTimes::irq] + ticks[CpuTimes::softirq]),
                                     share(ticks[CpuTimes::iowait]), share(ticks[CpuTimes::steal])))};
}

}  // namespace

extern const Check cpu_idle_time_check = {.name = "cpuIdleTime",
                                          .summary = "CPU time spent idle or waiting for I/O",
                                          .role = Check::Role::advice,
                                          .limits = {10, 2, true},
                                          .keys = limit_keys,
                                          .sample = sample,
                                          .run = run};

}  // namespace koord::health
