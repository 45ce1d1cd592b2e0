#pragma once

#include <vector>

#include "base/duration.hpp"
#include "base/system.hpp"

namespace koord::health {

class NodeView;

/// How far back the checks look in the log, unless they are told otherwise.
constexpr Duration default_log_lookback = std::chrono::minutes(5);

struct KernelMessage {
  Duration age{};
  std::string text;
};

/// The kernel's own messages, oldest first. What programs wrote to its log is left out.
using KernelMessages = Expected<std::vector<KernelMessage>>;

KernelMessages read_kernel_messages(NodeView& node);

}  // namespace koord::health
