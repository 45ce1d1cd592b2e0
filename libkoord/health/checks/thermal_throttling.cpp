// Source: /sys/devices/system/cpu/cpuN/thermal_throttle (drivers/thermal/intel/therm_throt.c). Only Intel's CPUs have
// these counters.

#include <algorithm>

#include "base/text.hpp"
#include "health/checks/check.hpp"
#include "health/model/lookback.hpp"
#include "host/system_stats.hpp"

namespace koord::health {
namespace {

class ThermalThrottling final : public LookbackCheck {
 public:
  explicit ThermalThrottling(CheckOptions& options)
      : thresholds_(options.take_thresholds()),
        lookback_(options.take_duration("lookback").value_or(std::chrono::minutes(10))) {}

  Readings run(NodeView& node, Counters& records) const override {
    const std::string cpus = "/sys/devices/system/cpu";
    if (!node.root().exists(cpus + "/cpu0/thermal_throttle")) return skipped("the CPUs do not count their throttling");
    std::vector<std::pair<std::uint64_t, std::string>> recent;
    for (const std::string& name : node.list(cpus)) {
      const std::string directory = fmt::format("{}/{}/thermal_throttle/", cpus, name);
      const auto count_in = [&](const char* file) {
        return host::parse_single_counter(node.root().read(directory + file).value_or(""));
      };
      // A CPU that is offline has none, and neither have the directory's other entries.
      const std::optional<std::uint64_t> of_core = count_in("core_throttle_count");
      if (!of_core) continue;
      const std::uint64_t total = *of_core + count_in("package_throttle_count").value_or(0);
      recent.emplace_back(count_recent_rise(records[name], total, {node.uptime(), lookback_}), name);
    }
    if (recent.empty()) return unknown("cannot read the counters in " + cpus + "/cpu0/thermal_throttle");

    const auto& [most, cpu] = *std::ranges::max_element(recent, {}, [](const auto& entry) { return entry.first; });
    const std::size_t throttled = std::ranges::count_if(recent, [](const auto& entry) { return entry.first > 0; });
    std::string text = fmt::format("heat has throttled {} of {} in the last {}", throttled,
                                   counted(recent.size(), "CPU"), duration_text(lookback_));
    if (most > 0) text += fmt::format(", {} {}", cpu, counted(most, "time"));
    return {judged(thresholds_, "", most, text)};
  }

 private:
  Thresholds thresholds_;
  Duration lookback_;
};

}  // namespace

extern const CheckKind thermal_throttling_check = {
    .name = "thermalThrottling",
    .summary = "How often heat has slowed a CPU down",
    .role = CheckRole::only_alerts,
    .unit = Unit::count,
    .default_thresholds = {.warning = 10},
    .make = make_check<ThermalThrottling>,
};

}  // namespace koord::health
