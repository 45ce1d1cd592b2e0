// Source: MemAvailable and MemTotal in /proc/meminfo (fs/proc/meminfo.c).

#include <algorithm>

#include "base/quantity.hpp"
#include "health/checks/check.hpp"
#include "host/system_stats.hpp"

namespace koord::health {
namespace {

std::string name_largest_process(NodeView& node) {
  try {
    const Process& largest = *std::ranges::max_element(node.processes().all, {}, &Process::resident_pages);
    if (largest.resident_pages == 0) return "";
    const auto bytes = static_cast<std::int64_t>(largest.resident_pages * ::getpagesize());
    return fmt::format("; the largest process is {} with {}", label_with_owner(node, largest),
                       approximate_bytes(bytes));
  } catch (const Error&) {
    return "";  // the finding stands without it
  }
}

class FreeMemory final : public Check {
 public:
  explicit FreeMemory(CheckOptions& options) : thresholds_(options.take_thresholds()) {}

  Readings run(NodeView& node) const override {
    const host::Memory memory = node.read("/proc/meminfo", host::parse_meminfo);
    const std::string text = fmt::format("{} of {} available", approximate_bytes(memory.available_bytes),
                                         approximate_bytes(memory.total_bytes));
    Reading reading = judged(thresholds_, "", percent(memory.available_bytes, memory.total_bytes), text);
    if (reading.status != Status::ok) reading.text += name_owner_of_memory(node) + name_largest_process(node);
    return {reading};
  }

 private:
  Thresholds thresholds_;
};

}  // namespace

extern const CheckKind free_memory_check = {
    .name = "freeMemory",
    .summary = "Memory that is available without swapping",
    .default_thresholds = {.warning = 10, .critical = 5, .low_is_bad = true},
    .make = make_check<FreeMemory>,
};

}  // namespace koord::health
