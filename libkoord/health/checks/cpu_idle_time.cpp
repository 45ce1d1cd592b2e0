// Source: the "cpu" line of /proc/stat (fs/proc/stat.c).

#include <numeric>

#include "health/checks/check.hpp"
#include "host/system_stats.hpp"

namespace koord::health {
namespace {

class CpuIdleTime final : public RateCheck {
 public:
  explicit CpuIdleTime(CheckOptions& options) : thresholds_(options.take_thresholds()) {}

  Counters sample(NodeView& node) const override {
    return Counters{{"cpu", node.read("/proc/stat", host::parse_cpu_times).ticks}};
  }

  Readings judge(NodeView& node, const Change& change) const override {
    using host::CpuTimes;
    const std::vector<double> ticks = change.rise("cpu");
    const double total = std::accumulate(ticks.begin(), ticks.end(), 0.0);
    if (total == 0 && node.is_live()) return unknown("no CPU time passed between the samples");
    if (total == 0) return skipped("the CPU counters of a captured tree stand still");

    const auto share = [&](double part) { return value_text(percent(part, total), Unit::percent); };
    const double idle = ticks[CpuTimes::idle] + ticks[CpuTimes::iowait];
    const double user = ticks[CpuTimes::user] + ticks[CpuTimes::nice];
    const double system = ticks[CpuTimes::system] + ticks[CpuTimes::irq] + ticks[CpuTimes::softirq];
    const std::string text = fmt::format("{} idle over {}s (user {}, system {}, iowait {}, steal {})", share(idle),
                                         number_text(change.seconds), share(user), share(system),
                                         share(ticks[CpuTimes::iowait]), share(ticks[CpuTimes::steal]));
    Reading reading = judged(thresholds_, "", percent(idle, total), text);
    if (is_problem(reading.status)) reading.text += node.owner_of_cpu_time();
    return {reading};
  }

 private:
  Thresholds thresholds_;
};

}  // namespace

extern const CheckKind cpu_idle_time_check = {
    .name = "cpuIdleTime",
    .summary = "CPU time spent idle or waiting for I/O",
    .role = CheckRole::measures_load,
    .default_thresholds = {.warning = 10, .critical = 2, .low_is_bad = true},
    .make = make_check<CpuIdleTime>,
};

}  // namespace koord::health
