#include "host/kernel_log.hpp"

#include <fcntl.h>
#include <sys/klog.h>

#include <algorithm>

#include "base/text.hpp"
#include "host/proc_text.hpp"

namespace koord::host {
namespace {

constexpr std::uint64_t priorities_per_facility = 8;  // the kernel's facility is 0
constexpr std::size_t longest_syslog_line = 2 << 10, most_syslog_bytes = 1 << 20;

/// Empty if the call is not allowed.
std::string syslog_tail(std::size_t bytes) {
  constexpr int read_last_bytes = 3;  // SYSLOG_ACTION_READ_ALL
  std::string text(bytes, '\0');
  text.resize(std::max(0, ::klogctl(read_last_bytes, text.data(), static_cast<int>(bytes))));
  return text;
}

std::optional<KernelRecord> first_syslog_record(std::string_view text) {
  return parse_syslog_line(text.substr(0, text.find('\n')));
}

void visit_syslog_records(std::string_view text, const std::function<void(const KernelRecord&)>& visit) {
  for (const std::string_view line : split(text, "\n")) {
    if (const auto record = parse_syslog_line(line)) visit(*record);
  }
}

}  // namespace

std::optional<KernelRecord> parse_kernel_record(std::string_view line) {
  const std::size_t semicolon = line.find(';');
  if (semicolon == std::string_view::npos) return std::nullopt;
  const std::vector<std::string_view> head = split(line.substr(0, semicolon), ",");
  if (head.size() < 4) return std::nullopt;
  const auto priority = parse_counter(head[0]), time = parse_counter(head[2]);
  if (!priority || !time || *time > INT64_MAX / 1000) return std::nullopt;
  return KernelRecord{std::chrono::microseconds(*time), *priority < priorities_per_facility,
                      line.substr(semicolon + 1)};
}

Expected<void> read_kernel_log(const std::string& path, const std::function<void(const KernelRecord&)>& visit) {
  const Descriptor log(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY));
  if (!log) return system_error(path, errno);
  std::string pending;  // the device gives whole records, but a file does not
  char block[8 << 10];  // the longest record
  while (true) {
    const ssize_t count = ::read(log.get(), block, sizeof block);
    // EPIPE: the oldest records were overwritten meanwhile.
    if (count < 0 && (errno == EPIPE || errno == EINTR)) continue;
    if (count < 0 && errno != EAGAIN) return system_error(path, errno);
    pending += count > 0 ? std::string_view(block, count) : "\n";
    std::string_view rest = pending;
    for (std::size_t end = 0; (end = rest.find('\n')) != std::string_view::npos; rest.remove_prefix(end + 1)) {
      if (const auto record = parse_kernel_record(rest.substr(0, end))) visit(*record);
    }
    if (count <= 0) return {};
    pending.erase(0, pending.size() - rest.size());
    if (pending.size() > sizeof block) return system_error(path, EFBIG);
  }
}

std::optional<KernelRecord> parse_syslog_line(std::string_view line) {
  const std::size_t open = line.find(">["), close = line.find(']');
  if (!line.starts_with('<') || close == std::string_view::npos || open >= close) return std::nullopt;
  const auto priority = parse_counter(line.substr(1, open - 1));
  const auto seconds = parse_real(trim(line.substr(open + 2, close - open - 2)));
  if (!priority || !seconds || *seconds < 0 || *seconds > 1e9) return std::nullopt;
  // Some kernels add the caller, as in "[  T123]", before the space.
  const std::size_t space = line.find("] ", close);
  return KernelRecord{std::chrono::round<std::chrono::microseconds>(std::chrono::duration<double>(*seconds)),
                      *priority < priorities_per_facility,
                      space == std::string_view::npos ? "" : line.substr(space + 2)};
}

bool read_recent_kernel_log(std::chrono::microseconds earliest, const std::function<void(const KernelRecord&)>& visit) {
  for (std::size_t bytes = 8 * longest_syslog_line; bytes <= most_syslog_bytes; bytes *= 8) {
    const std::string text = syslog_tail(bytes);
    const std::optional<KernelRecord> first = first_syslog_record(text);
    if (!first) return false;
    if (first->since_boot < earliest) {
      visit_syslog_records(text, visit);
      return true;
    }
    // Either the log is no longer, or `dmesg -C` has hidden the rest from this call, though not from the device.
    if (text.size() + longest_syslog_line < bytes) break;
  }
  return false;
}

bool read_kernel_log_tail(const std::function<void(const KernelRecord&)>& visit) {
  const std::string text = syslog_tail(most_syslog_bytes);
  if (!first_syslog_record(text)) return false;
  visit_syslog_records(text, visit);
  return true;
}

}  // namespace koord::host
