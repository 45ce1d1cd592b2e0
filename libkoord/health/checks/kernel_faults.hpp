#pragma once

#include <optional>
#include <string>

#include "health/model/status.hpp"

namespace koord::health {

struct KernelFault {
  std::string_view kind;  // "I/O error"
  Status status = Status::warning;
};

/// The fault that a message of the kernel reports, if any.
std::optional<KernelFault> find_kernel_fault(const std::string& message);

}  // namespace koord::health
