#include "base/quantity.hpp"
#include "health/sweep.hpp"
#include "host/system_stats.hpp"

namespace koord::health {
namespace {

std::string name_largest(Sweep& sweep) {
  const Process* largest = nullptr;
  try {
    for (const Process& process : sweep.processes().all) {
      if (process.resident_pages > (largest != nullptr ? largest->resident_pages : 0)) largest = &process;
    }
  } catch (const Error&) {
    return "";  // the finding stands without it
  }
  if (largest == nullptr) return "";
  const auto bytes = static_cast<std::int64_t>(largest->resident_pages * ::getpagesize());
  return fmt::format("; the largest process is {} with {}", largest->label(), approximate_bytes(bytes));
}

Readings run(Sweep& sweep, const Settings& settings) {
  const host::Memory memory = sweep.read("/proc/meminfo", host::parse_meminfo);
  const auto available = static_cast<std::int64_t>(memory.available_bytes),
             total = static_cast<std::int64_t>(memory.total_bytes);
  Reading reading =
      settings.judge("", percent(static_cast<double>(available), static_cast<double>(total)),
                     fmt::format("{} of {} available{}", approximate_bytes(available), approximate_bytes(total),
                                 memory.estimated ? " (estimated: the kernel has no MemAvailable)" : ""));
  if (reading.status != Status::ok) reading.text += name_largest(sweep);
  return {reading};
}

}  // namespace

extern const Check free_memory_check = {.name = "freeMemory",
                                        .summary = "Memory that is available without swapping",
                                        .limits = {10, 5, true},
                                        .keys = limit_keys,
                                        .run = run};

}  // namespace koord::health
