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

}  // namespace koord::host
