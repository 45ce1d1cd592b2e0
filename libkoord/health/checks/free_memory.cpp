// Source: MemAvailable, MemTotal and Hugetlb in /proc/meminfo (fs/proc/meminfo.c), and OpenZFS's arcstats
// (module/zfs/arc.c).

#include <algorithm>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "health/checks/check.hpp"
#include "host/proc_text.hpp"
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

/// ZFS shrinks its cache down to c_min when memory is short, but MemAvailable counts all of it as used.
std::uint64_t reclaimable_zfs_cache(const NodeView& node) {
  const std::string statistics = node.root().read("/proc/spl/kstat/zfs/arcstats").value_or("");
  std::uint64_t size = 0;
  std::uint64_t least = 0;
  for (const std::string_view line : split(statistics, "\n")) {
    host::Words words(line);  // the name, the type and the value
    const std::string_view name = words.next();
    const std::uint64_t value = host::parse_counter(words.skip(1).next()).value_or(0);
    if (name == "size") size = value;
    if (name == "c_min") least = value;
  }
  return size - std::min(size, least);
}

class FreeMemory final : public Check {
 public:
  explicit FreeMemory(CheckOptions& options) : thresholds_(options.take_thresholds()) {}

  Readings run(NodeView& node) const override {
    const host::Memory memory = node.read("/proc/meminfo", host::parse_meminfo);
    // Huge pages are never available to other uses, and a node may set nearly all of its memory aside for them.
    const std::uint64_t total = memory.total_bytes - memory.huge_page_bytes;
    const std::uint64_t available = memory.available_bytes + std::min(reclaimable_zfs_cache(node), total);
    std::string text = fmt::format("{} of {} available", approximate_bytes(available), approximate_bytes(total));
    if (memory.huge_page_bytes > 0)
      text += fmt::format(", beside {} of huge pages", approximate_bytes(memory.huge_page_bytes));
    Reading reading = judged(thresholds_, "", percent(available, total), text);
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
