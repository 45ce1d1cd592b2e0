#include "health/sources/kernel_messages.hpp"

#include <algorithm>

#include "health/sources/node_view.hpp"

namespace koord::health {
namespace {

Duration system_clock_now(NodeView& node) {
  // Like the log's clock, and unlike /proc/uptime, ours stands still while the machine is suspended.
  return node.is_live() ? Clock::now().time_since_epoch() : node.uptime();
}

LogPosition position_of(const host::KernelRecord& record) { return {record.sequence, record.since_boot}; }

}  // namespace

KernelMessages date_kernel_records(std::vector<host::KernelRecord> records, const std::optional<LogCursor>& last,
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
  const std::optional<std::uint64_t> last_read = last && last->position ? last->position->sequence : std::nullopt;
  const std::optional<std::uint64_t> oldest = records.front().sequence;
  if (last_read && oldest > last_read) messages.overwritten = *oldest - *last_read - 1;
  messages.all.reserve(records.size());
  for (host::KernelRecord& record : records) {
    if (!record.from_kernel) continue;
    const Duration age = std::max<Duration>(ended - cursor.clock_lag - record.since_boot, {});
    messages.all.push_back({position_of(record), age, is_new(record), std::move(record.text)});
  }
  return messages;
}

Expected<KernelMessages> read_kernel_messages(NodeView& node) {
  const Deadline began = Clock::now();
  Expected<std::vector<host::KernelRecord>> records = host::read_kernel_log(node.root(), node.is_live());
  if (!records) return tl::unexpected(records.error());
  const Duration now = system_clock_now(node);
  return date_kernel_records(*std::move(records), node.earlier_log_memory().cursor,
                             node.is_live() ? began.time_since_epoch() : now, now);
}

}  // namespace koord::health
