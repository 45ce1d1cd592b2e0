// Source: ce_count and ue_count in /sys/devices/system/edac/mc/mcN (drivers/edac/edac_mc_sysfs.c).

#include "base/text.hpp"
#include "health/checks/check.hpp"
#include "health/model/lasting_counts.hpp"
#include "health/model/lookback.hpp"
#include "host/system_stats.hpp"

namespace koord::health {
namespace {

/// ": 3 of CPU_SrcID#0_MC#1_Chan#0_DIMM#0", if the driver knows the modules. `kind` is "ce" or "ue".
std::string name_memory_modules(const NodeView& node, const std::string& controller, std::string_view kind) {
  std::vector<std::pair<std::string, std::uint64_t>> counts;
  for (const std::string& module : node.list(controller)) {
    const std::string files = fmt::format("{}/{}/dimm_", controller, module);
    const auto count =
        host::parse_single_counter(node.root().read(fmt::format("{}{}_count", files, kind)).value_or(""));
    if (count > 0) counts.emplace_back(trim(node.root().read(files + "label").value_or(module)), *count);
  }
  return counts.empty() ? "" : "; since the boot, " + name_the_most(std::move(counts));
}

class MemoryErrors final : public LookbackCheck {
 public:
  explicit MemoryErrors(CheckOptions& options)
      : thresholds_(options.take_thresholds()),
        lookback_(options.take_duration("lookback").value_or(std::chrono::hours(24))) {}

  Readings run(NodeView& node, Counters& records) const override {
    const std::string controllers = "/sys/devices/system/edac/mc";
    Readings readings;
    for (const std::string& name : node.list(controllers)) {
      if (!name.starts_with("mc")) continue;
      const std::string controller = controllers + "/" + name;
      const std::uint64_t corrected = count_recent_rise(
          records[name], node.read(controller + "/ce_count", host::parse_single_counter), {node.uptime(), lookback_});
      Reading reading = judged(thresholds_, name, corrected,
                               fmt::format("{} has corrected {} in the last {}", name,
                                           counted(corrected, "memory error"), duration_text(lookback_)));
      if (is_problem(reading.status)) reading.text += name_memory_modules(node, controller, "ce");
      readings.push_back(std::move(reading));

      const std::string subject = "uncorrected memory errors of " + name;
      const std::uint64_t uncorrected =
          count_unacknowledged(records, subject, node.read(controller + "/ue_count", host::parse_single_counter));
      if (uncorrected == 0) continue;
      readings.push_back({.subject = subject,
                          .status = Status::critical,
                          .text = fmt::format("{} could not correct {}{}", name, counted(uncorrected, "memory error"),
                                              name_memory_modules(node, controller, "ue"))});
    }
    return readings.empty() ? skipped("no memory controller reports errors (EDAC)") : readings;
  }

 private:
  Thresholds thresholds_;
  Duration lookback_;
};

}  // namespace

extern const CheckKind memory_errors_check = {
    .name = "memoryErrors",
    .summary = "Corrected and uncorrected errors of the memory",
    .unit = Unit::count,
    .default_thresholds = {.warning = 100},
    .make = make_check<MemoryErrors>,
};

}  // namespace koord::health
