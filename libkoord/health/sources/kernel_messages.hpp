#pragma once

#include <vector>

#include "base/duration.hpp"
#include "base/system.hpp"

namespace koord::health {

class Sweep;

struct KernelMessage {
  Duration age{};
  std::string text;
};

/// The kernel's own messages, oldest first, as far back as any check looks.
using KernelMessages = Expected<std::vector<KernelMessage>>;

KernelMessages read_kernel_messages(Sweep& sweep);

}  // namespace koord::health
