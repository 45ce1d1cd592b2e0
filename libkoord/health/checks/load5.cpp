// Source: /proc/loadavg (fs/proc/loadavg.c), and /sys/devices/system/cpu/online (drivers/base/cpu.c).

#include "base/cpu_set.hpp"
#include "base/text.hpp"
#include "health/checks/check.hpp"
#include "host/system_stats.hpp"

namespace koord::health {
namespace {

/// The node's CPUs, of which we may be confined to a few.
std::size_t count_online_cpus(const NodeView& node) {
  const auto online = CpuSet::parse(trim(node.root().read("/sys/devices/system/cpu/online").value_or("")));
  if (online && !online->empty()) return online->size();
  return node.read("/proc/stat", host::parse_cpu_times).online_cpus;
}

class Load5 final : public Check {
 public:
  explicit Load5(CheckOptions& options) : thresholds_(options.take_thresholds()) {}

  Readings run(NodeView& node) const override {
    const double load = node.read("/proc/loadavg", host::parse_loadavg).five;
    const std::size_t cpus = count_online_cpus(node);
    if (cpus == 0) return unknown("/proc/stat lists no CPU");
    Reading reading = judged(thresholds_, "", load / static_cast<double>(cpus),
                             fmt::format("load {} on {}", number_text(load), counted(cpus, "CPU")));
    if (is_problem(reading.status)) reading.text += node.owner_of_cpu_time();
    return {reading};
  }

 private:
  Thresholds thresholds_;
};

}  // namespace

extern const CheckKind load5_check = {
    .name = "load5",
    .summary = "Five-minute load average per CPU",
    .role = CheckRole::measures_load,
    .unit = Unit::number,
    .default_thresholds = {.warning = 2, .critical = 4},
    .make = make_check<Load5>,
};

}  // namespace koord::health
