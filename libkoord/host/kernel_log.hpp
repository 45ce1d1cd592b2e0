#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/root.hpp"

namespace koord::host {

struct KernelRecord {
  std::optional<std::uint64_t> sequence;  // syslog(2) gives none
  std::chrono::microseconds since_boot{};
  bool from_kernel = false;  // programs can write to the log too
  std::string text;
};

/// The records that /dev/kmsg under `root` now holds, oldest first. In a captured tree that is a copy of its text.
///
/// A container that is not privileged may not open the device, whatever its capabilities. If `is_running_kernel`, the
/// last MiB of the same log then comes through syslog(2), which needs only CAP_SYSLOG. The error is the device's.
Expected<std::vector<KernelRecord>> read_kernel_log(const Root& root, bool is_running_kernel);

/// The first line of a record of /dev/kmsg: "6,42,12000345,-;text". Nothing for any other line.
/// The format is that of Documentation/ABI/testing/dev-kmsg.
std::optional<KernelRecord> parse_kernel_record(std::string_view line);

/// The text of syslog(2). That repeats a record's prefix after each line break in it, so lines with the same prefix are
/// joined again, as /dev/kmsg shows them. Otherwise a quoted path could start what looks like a message.
std::vector<KernelRecord> parse_syslog(std::string_view text);

/// A line as syslog(2) gives it: "<6>[   12.000345] text". Nothing if it has no time, as without printk.time.
std::optional<KernelRecord> parse_syslog_line(std::string_view line);

}  // namespace koord::host
