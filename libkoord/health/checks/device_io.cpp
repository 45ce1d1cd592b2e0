// Source: /proc/diskstats (block/genhd.c, and Documentation/admin-guide/iostats.rst).

#include <algorithm>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "health/checks/check.hpp"
#include "host/device_stats.hpp"

namespace koord::health {
namespace {

/// sda1 of sda, and nvme0n1p1 of nvme0n1. But nvme0n11 is a disk.
bool is_named_as_partition(std::string_view name, const std::vector<host::DiskStats>& disks) {
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  const auto is_listed = [&](std::string_view disk) {
    return std::ranges::count(disks, disk, &host::DiskStats::name) > 0;
  };
  return stem != name && (is_listed(stem) || (stem.ends_with('p') && is_listed(stem.substr(0, stem.size() - 1))));
}

/// Partitions and mapped devices count the same requests again.
bool is_whole_disk(const NodeView& node, const std::string& name, const std::vector<host::DiskStats>& disks) {
  for (const char* prefix : {"loop", "ram", "zram", "dm-", "md", "sr", "fd"}) {
    if (name.starts_with(prefix)) return false;
  }
  const std::string directory = "/sys/class/block/" + join(split(name, "/"), "!");  // as sysfs spells it
  // A capture may lack /sys.
  if (!node.root().exists(directory)) return !is_named_as_partition(name, disks);
  return !node.root().exists(directory + "/partition");
}

/// The kernel prints times as 32 bits. A fall is a wrap if what it implies is less than half that range.
double wrapped_rise(std::uint64_t before, std::uint64_t after) {
  if (after >= before) return static_cast<double>(after - before);
  const auto rise = static_cast<std::uint32_t>(after - before);
  return rise <= INT32_MAX ? rise : 0;
}

class DeviceIo final : public RateCheck {
 public:
  explicit DeviceIo(CheckOptions& options)
      : thresholds_(options.take_thresholds()), overrides_(options.take_overrides()), filter_(options.take_filter()) {}

  Counters sample(NodeView& node) const override {
    Counters counters;
    const std::vector<host::DiskStats> disks = node.read("/proc/diskstats", host::parse_diskstats);
    for (const host::DiskStats& disk : disks) {
      if (!filter_.selects(disk.name, is_whole_disk(node, disk.name, disks))) continue;
      counters[disk.name] = {disk.completed, disk.sectors, disk.in_flight, disk.busy_ms, disk.weighted_ms};
    }
    return counters;
  }

  Readings judge(NodeView& node, const Change& change) const override {
    Readings readings;
    for (const auto& [name, counters] : change.after) {
      if (!change.rise(name).empty()) readings.push_back(judge_disk(node, change, name));
    }
    return readings.empty() ? nothing_to_judge(filter_.is_given(), "no disk is selected") : readings;
  }

 private:
  enum Counter { completed = 0, sectors = 1, in_flight = 2, busy_ms = 3, weighted_ms = 4 };

  Reading judge_disk(NodeView& node, const Change& change, const std::string& name) const {
    const std::vector<std::uint64_t>& before = change.before.at(name);
    const std::vector<std::uint64_t>& after = change.after.at(name);
    const std::vector<double> rise = change.rise(name);
    const bool was_replaced = after[completed] < before[completed];
    const auto per_ms = [&](Counter counter) {
      return was_replaced ? 0 : wrapped_rise(before[counter], after[counter]) / (1000 * change.seconds);
    };
    const double queue_length = per_ms(weighted_ms);
    const auto bytes_per_second = static_cast<std::int64_t>(std::min(512 * rise[sectors] / change.seconds, 1e18));
    const std::string text = fmt::format("{} has a queue of {} ({:.0f}% busy, {:.0f} requests/s, {}/s)", name,
                                         number_text(queue_length), std::min(100 * per_ms(busy_ms), 100.0),
                                         rise[completed] / change.seconds, approximate_bytes(bytes_per_second));
    Reading reading = judged(overrides_.of(name, thresholds_), name, queue_length, text);
    if (before[in_flight] > 0 && after[in_flight] > 0 && after[completed] == before[completed]) {
      reading.status = worse_of(reading.status, Status::warning);
      reading.text = fmt::format("{} is stalled: {} in flight, and none completed in {}s", name,
                                 counted(after[in_flight], "request"), number_text(change.seconds));
    } else if (is_problem(reading.status)) {
      reading.text += node.owner_of_io();
    }
    return reading;
  }

  Thresholds thresholds_;
  Overrides overrides_;
  Filter filter_;
};

}  // namespace

extern const CheckKind device_io_check = {
    .name = "deviceIo",
    .summary = "Mean length of each disk's queue, and stalled disks",
    .role = CheckRole::measures_load,
    .unit = Unit::number,
    .default_thresholds = {.warning = 10},
    .make = make_check<DeviceIo>,
};

}  // namespace koord::health
