#include "health/sources/kernel_messages.hpp"

#include "base/text.hpp"
#include "health/sweep.hpp"
#include "host/kernel_log.hpp"
#include "host/proc_text.hpp"

namespace koord::health {
namespace {

Duration log_clock_now(const Sweep& sweep) {
  // Like the log's clock, and unlike /proc/uptime, ours stands still while the machine is suspended.
  if (sweep.is_live()) return Clock::now().time_since_epoch();
  const double seconds = sweep.read("/proc/uptime", [](std::string_view text) {
    const std::optional<double> uptime = parse_real(host::Words(text).next());
    return uptime >= 0 && uptime < 1e9 ? uptime : std::nullopt;
  });
  return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
}

}  // namespace

KernelMessages read_kernel_messages(Sweep& sweep) {
  Duration lookback{};
  for (const char* name : {"kernelLog", "oomKills"}) {
    if (const Settings* settings = sweep.settings_of(name)) lookback = std::max(lookback, settings->lookback);
  }
  std::optional<Duration> now;
  std::vector<KernelMessage> messages;
  const auto keep_if_recent = [&](const host::KernelRecord& record) {
    if (!now) now = log_clock_now(sweep);
    const Duration age = std::max<Duration>(*now - record.since_boot, Duration::zero());
    if (record.from_kernel && age <= lookback) messages.push_back({age, std::string(record.text)});
  };
  if (sweep.is_live()) {
    const auto earliest = std::chrono::floor<std::chrono::microseconds>(log_clock_now(sweep) - lookback);
    if (host::read_recent_kernel_log(earliest, keep_if_recent)) return messages;
  }
  const Expected<void> done = host::read_kernel_log(sweep.root().path("/dev/kmsg"), keep_if_recent);
  if (done) return messages;
  // A flood of errors pushes all older records out of the log, and must be seen from a container too.
  if (sweep.is_live() && messages.empty() && host::read_kernel_log_tail(keep_if_recent)) return messages;
  return tl::unexpected(done.error());
}

}  // namespace koord::health
