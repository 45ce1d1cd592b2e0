#include "health/sources/kernel_messages.hpp"

#include "base/text.hpp"
#include "health/sources/node_view.hpp"
#include "host/kernel_log.hpp"
#include "host/proc_text.hpp"

namespace koord::health {
namespace {

Duration log_clock_now(const NodeView& node) {
  // Like the log's clock, and unlike /proc/uptime, ours stands still while the machine is suspended.
  if (node.is_live()) return Clock::now().time_since_epoch();
  const double seconds = node.read("/proc/uptime", [](std::string_view text) {
    const std::optional<double> uptime = parse_real(host::Words(text).next());
    return uptime >= 0 && uptime < 1e9 ? uptime : std::nullopt;
  });
  return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
}

}  // namespace

KernelMessages read_kernel_messages(NodeView& node) {
  const Expected<std::vector<host::KernelRecord>> records = host::read_kernel_log(node.root(), node.is_live());
  if (!records) return tl::unexpected(records.error());
  std::vector<KernelMessage> messages;
  if (records->empty()) return messages;
  const Duration now = log_clock_now(node);
  for (const host::KernelRecord& record : *records) {
    if (record.from_kernel) messages.push_back({std::max<Duration>(now - record.since_boot, {}), record.text});
  }
  return messages;
}

}  // namespace koord::health
