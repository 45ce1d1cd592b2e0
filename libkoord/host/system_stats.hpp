#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

/// Parsers of the /proc files that describe the whole machine. Each gives nothing for a text that it cannot make out.
namespace koord::host {

struct LoadAverage {
  double one = 0, five = 0, fifteen = 0;
  std::uint64_t threads = 0;  // on the whole machine, whichever PID namespace reads it
};
/// /proc/loadavg
std::optional<LoadAverage> parse_loadavg(std::string_view text);

struct CpuTimes {
  enum Column { user, nice, system, idle, iowait, irq, softirq, steal, columns };
  std::vector<std::uint64_t> ticks;  // by Column; guest time is already in user and nice
  int online_cpus = 0;
};
/// /proc/stat
std::optional<CpuTimes> parse_cpu_times(std::string_view text);

struct Memory {
  std::uint64_t total_bytes = 0;
  std::uint64_t available_bytes = 0;
  /// The part of the total that is set aside as huge pages, used or not. It is less than the total.
  std::uint64_t huge_page_bytes = 0;
};
/// /proc/meminfo
std::optional<Memory> parse_meminfo(std::string_view text);

/// The number on the line that starts with the word `key`, as in /proc/vmstat.
std::optional<std::uint64_t> find_counter(std::string_view text, std::string_view key);

/// The share of the last minute, in percent, in which some or all tasks were stalled.
struct Pressure {
  std::optional<double> some, full;
};
/// A file in /proc/pressure
std::optional<Pressure> parse_pressure(std::string_view text);

struct OpenFiles {
  std::uint64_t used = 0, most = 0;
};
/// /proc/sys/fs/file-nr
std::optional<OpenFiles> parse_file_nr(std::string_view text);

/// A sysctl that holds one number.
std::optional<std::uint64_t> parse_single_counter(std::string_view text);

/// The number of tracked connections in /proc/net/stat/nf_conntrack.
std::optional<std::uint64_t> parse_conntrack_entries(std::string_view text);

}  // namespace koord::host
