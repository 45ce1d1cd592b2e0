#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/system.hpp"

namespace koord::host {

struct KernelRecord {
  std::chrono::microseconds since_boot{};
  bool from_kernel = false;  // programs can write to the log too
  std::string_view text;
};

/// The first line of a record of /dev/kmsg. Nothing for any other line.
std::optional<KernelRecord> parse_kernel_record(std::string_view line);

/// Visits the records that /dev/kmsg, or a copy of its text, now holds, oldest first.
Expected<void> read_kernel_log(const std::string& path, const std::function<void(const KernelRecord&)>& visit);

/// A line as syslog(2) gives it: "<6>[   12.000345] text". Nothing if it has no time, as without printk.time.
std::optional<KernelRecord> parse_syslog_line(std::string_view line);

/// Visits at least the running kernel's records since `earliest`, oldest first. /dev/kmsg gives one record a call and
/// cannot skip any, which on a node that has run for months would cost more than all other checks together. False,
/// with none visited, if this way is not open.
bool read_recent_kernel_log(std::chrono::microseconds earliest, const std::function<void(const KernelRecord&)>& visit);

/// Visits the last MiB of the running kernel's log, back to any `dmesg -C`. It needs no device, which only a privileged
/// container has. False, with none visited, if this way is not open.
bool read_kernel_log_tail(const std::function<void(const KernelRecord&)>& visit);

}  // namespace koord::host
