#include "health/sources/kernel_messages.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "health/sources/node_view.hpp"
#include "host/proc_text.hpp"

namespace koord::health {
namespace {

Duration system_clock_now(const NodeView& node) {
  // Like the log's clock, and unlike /proc/uptime, ours stands still while the machine is suspended.
  if (node.is_live()) return Clock::now().time_since_epoch();
  const double seconds = node.read("/proc/uptime", [](std::string_view text) {
    const std::optional<double> uptime = parse_real(host::Words(text).next());
    return uptime >= 0 && uptime < 1e9 ? uptime : std::nullopt;
  });
  return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
}

LogPosition position_of(const host::KernelRecord& record) { return {record.sequence, record.since_boot}; }

}  // namespace

KernelMessages date_kernel_records(const std::vector<host::KernelRecord>& records, const std::optional<LogCursor>& last,
                                   Duration began, Duration ended) {
  const auto is_new = [&](const host::KernelRecord& record) {
    return last && (!last->position || position_of(record).is_after(*last->position));
  };
  LogCursor cursor = last.value_or(LogCursor());
  cursor.read_at = began;
  if (records.empty()) return {.cursor = cursor};
  cursor.position = position_of(records.back());

  // Whatever their stamps say, no new record is older than the last read, and no record is from the future.
  if (const auto first_new = std::ranges::find_if(records, is_new); first_new != records.end()) {
    cursor.clock_lag = std::max<Duration>(cursor.clock_lag, last->read_at - first_new->since_boot);
  }
  cursor.clock_lag = std::min<Duration>(cursor.clock_lag, ended - records.back().since_boot);

  KernelMessages messages{.cursor = cursor};
  for (const host::KernelRecord& record : records) {
    if (!record.from_kernel) continue;
    const Duration age = std::max<Duration>(ended - cursor.clock_lag - record.since_boot, {});
    messages.all.push_back({position_of(record), age, is_new(record), record.text});
  }
  return messages;
}

Expected<KernelMessages> read_kernel_messages(NodeView& node) {
  const Deadline began = Clock::now();
  const Expected<std::vector<host::KernelRecord>> records = host::read_kernel_log(node.root(), node.is_live());
  if (!records) return tl::unexpected(records.error());
  const Duration now = system_clock_now(node);
  return date_kernel_records(*records, node.earlier_log_memory().cursor,
                             node.is_live() ? began.time_since_epoch() : now, now);
}

}  // namespace koord::health
