#pragma once

#include <vector>

#include "base/system.hpp"
#include "health/model/log_memory.hpp"
#include "host/kernel_log.hpp"

namespace koord::health {

class NodeView;

/// How far back the checks look in the log, unless they are told otherwise.
constexpr Duration default_log_lookback = std::chrono::minutes(5);

struct KernelMessage {
  LogPosition position;
  Duration age{};
  /// It was logged after an earlier sweep had read the log.
  bool is_new = false;
  std::string text;
};

struct KernelMessages {
  /// The kernel's own, oldest first. What programs wrote to its log is left out.
  std::vector<KernelMessage> all;
  LogCursor cursor;
  /// How many records came and went since the last sweep.
  std::uint64_t overwritten = 0;
};

Expected<KernelMessages> read_kernel_messages(NodeView& node);

/// Dates the records of a read that began at `began` and ended at `ended`, by the system's clock. `last` is the cursor
/// of the sweep before.
KernelMessages date_kernel_records(std::vector<host::KernelRecord> records, const std::optional<LogCursor>& last,
                                   Duration began, Duration ended);

}  // namespace koord::health
