#include <algorithm>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "health/sweep.hpp"
#include "host/device_stats.hpp"

namespace koord::health {
namespace {

enum Counter { completed, sectors, in_flight, busy_ms, weighted_ms };

/// sda1 of sda, and nvme0n1p1 of nvme0n1. But nvme0n11 is a disk.
bool is_named_as_partition(std::string_view name, const std::vector<host::DiskStats>& disks) {
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  const auto is_listed = [&](std::string_view disk) {
    return std::ranges::count(disks, disk, &host::DiskStats::name) > 0;
  };
  return stem != name && (is_listed(stem) || (stem.ends_with('p') && is_listed(stem.substr(0, stem.size() - 1))));
}

/// Partitions and mapped devices count the same requests again.
bool is_whole_disk(const Sweep& sweep, const std::string& name, const std::vector<host::DiskStats>& disks) {
  for (const char* prefix : {"loop", "ram", "zram", "dm-", "md", "sr", "fd"}) {
    if (name.starts_with(prefix)) return false;
  }
  const std::string directory = "/sys/class/block/" + join(split(name, "/"), "!");  // as sysfs spells it
  // A capture may lack /sys.
  return sweep.root().exists(directory) ? !sweep.root().exists(directory + "/partition")
                                        : !is_named_as_partition(name, disks);
}

/// The kernel prints times as 32 bits. A fall is a wrap if what it implies is less than half that range.
double wrapped_rise(std::uint64_t before, std::uint64_t after) {
  const auto rise = static_cast<std::uint32_t>(after - before);
  return after >= before ? static_cast<double>(after - before) : rise <= INT32_MAX ? rise : 0;
}

Reading judge_disk(const Settings& settings, const Change& change, const std::string& name) {
  const std::vector<std::uint64_t>&before = change.before.at(name), &after = change.after.at(name);
  const std::vector<double> rise = change.rise(name);
  const bool replaced = after[completed] < before[completed];
  const auto per_ms = [&](Counter counter) {
    return replaced ? 0 : wrapped_rise(before[counter], after[counter]) / (1000 * change.seconds);
  };
  const double bytes_per_second = std::min(512 * rise[sectors] / change.seconds, 1e18);
  Reading reading = settings.judge(
      name, per_ms(weighted_ms),
      fmt::format("{} has a queue of {} ({:.0f}% busy, {:.0f} requests/s, {}/s)", name,
                  number_text(per_ms(weighted_ms)), std::min(100 * per_ms(busy_ms), 100.0),
                  rise[completed] / change.seconds, approximate_bytes(static_cast<std::int64_t>(bytes_per_second))));
  if (before[in_flight] > 0 && after[in_flight] > 0 && after[completed] == before[completed]) {
    reading.status = std::max(reading.status, Status::warning);
    reading.text = fmt::format("{} is stalled: {} in flight, and none completed in {}s", name,
                               counted(after[in_flight], "request"), number_text(change.seconds));
  }
  return reading;
}

Counters sample(Sweep& sweep, const Settings& settings) {
  Counters counters;
  const std::vector<host::DiskStats> disks = sweep.read("/proc/diskstats", host::parse_diskstats);
  for (const host::DiskStats& disk : disks) {
    if (!settings.selects(disk.name, is_whole_disk(sweep, disk.name, disks))) continue;
    counters[disk.name] = {disk.completed, disk.sectors, disk.in_flight, disk.busy_ms, disk.weighted_ms};
  }
  return counters;
}

Readings run(Sweep& sweep, const Settings& settings) {
  const Change change = sweep.measure(settings);
  Readings readings;
  for (const auto& [name, counters] : change.after) {
    if (!change.rise(name).empty()) readings.push_back(judge_disk(settings, change, name));
  }
  return readings.empty() ? skipped("no disk is selected") : readings;
}

}  // namespace

extern const Check device_io_check = {.name = "deviceIo",
                                      .summary = "Mean length of each disk's queue, and stalled disks",
                                      .role = Check::Role::advice,
                                      .unit = Unit::number,
                                      .limits = {10},
                                      .keys = per_subject_keys,
                                      .sample = sample,
                                      .run = run};

}  // namespace koord::health
