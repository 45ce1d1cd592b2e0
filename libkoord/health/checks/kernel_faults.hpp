#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "health/model/status.hpp"

namespace koord::health {

struct KernelFault {
  std::string_view kind;  // "I/O error"
  Status status = Status::warning;
  /// It does not heal by itself: it takes a reboot, a reset or a repair.
  bool lasts = false;
  /// The block device that it is about, if any: "sda1".
  std::string device;
  /// The task that it is about, if any.
  std::optional<std::uint64_t> task;
};

/// The fault that a message of the kernel reports, if any. What the kernel quotes of others' text never counts.
std::optional<KernelFault> find_kernel_fault(std::string_view message);

}  // namespace koord::health
