#include "base/cpu_set.hpp"
#include "base/text.hpp"
#include "health/sweep.hpp"
#include "host/system_stats.hpp"

namespace koord::health {
namespace {

/// The node's CPUs, of which we may be confined to a few.
std::size_t count_cpus(const Sweep& sweep) {
  const auto online = CpuSet::parse(trim(sweep.root().read("/sys/devices/system/cpu/online").value_or("")));
  if (online && !online->empty()) return online->size();
  return sweep.read("/proc/stat", host::parse_cpu_times).online_cpus;
}

Readings run(Sweep& sweep, const Settings& settings) {
  const double load = sweep.read("/proc/loadavg", host::parse_loadavg).five;
  const std::size_t cpus = count_cpus(sweep);
  if (cpus == 0) return unknown("/proc/stat lists no CPU");
  return {settings.judge("", load / static_cast<double>(cpus),
                         fmt::format("load {} on {}", number_text(load), counted(cpus, "CPU")))};
}

}  // namespace

extern const Check load5_check = {.name = "load5",
                                  .summary = "Five-minute load average per CPU",
                                  .role = Check::Role::advice,
                                  .unit = Unit::number,
                                  .limits = {2, 4},
                                  .keys = limit_keys,
                                  .run = run};

}  // namespace koord::health
