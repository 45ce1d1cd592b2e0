#include "host/kernel_log.hpp"

#include <fcntl.h>
#include <sys/klog.h>

#include "base/text.hpp"
#include "host/proc_text.hpp"

namespace koord::host {
namespace {

using KernelRecords = std::vector<KernelRecord>;

/// A priority is eight times the facility, plus the level. The kernel's facility is 0.
bool is_kernel_priority(std::uint64_t priority) { return priority < 8; }

Expected<KernelRecords> read_kmsg(const Descriptor& log, const std::string& path) {
  KernelRecords records;
  std::string pending;  // the device gives whole records, but a file does not
  char block[8 << 10];  // the longest record
  while (true) {
    const ssize_t count = ::read(log.get(), block, sizeof block);
    // EPIPE: the oldest records were overwritten meanwhile.
    if (count < 0 && (errno == EPIPE || errno == EINTR)) continue;
    if (count < 0 && errno != EAGAIN) return system_error(path, errno);
    const bool is_at_end = count <= 0;
    pending += is_at_end ? "\n" : std::string_view(block, count);
    std::string_view rest = pending;
    for (std::size_t end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
      std::optional<KernelRecord> record = parse_kernel_record(rest.substr(0, end));
      if (record) records.push_back(*std::move(record));
      rest.remove_prefix(end + 1);
    }
    if (is_at_end) return records;
    pending.erase(0, pending.size() - rest.size());
    if (pending.size() > sizeof block) return system_error(path, EFBIG);
  }
}

/// Nothing if the call is not allowed, or if its lines have no times.
std::optional<KernelRecords> read_syslog() {
  constexpr int syslog_action_read_all = 3;
  std::string text(1 << 20, '\0');
  const int size = ::klogctl(syslog_action_read_all, text.data(), static_cast<int>(text.size()));
  if (size < 0) return std::nullopt;
  text.resize(size);
  const KernelRecords records = parse_syslog(text);
  if (records.empty() && !text.empty()) return std::nullopt;
  return records;
}

}  // namespace

Expected<std::vector<KernelRecord>> read_kernel_log(const Root& root, bool is_running_kernel) {
  const std::string path = root.path("/dev/kmsg");
  const Descriptor log(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY));
  if (log) return read_kmsg(log, path);
  const int refusal = errno;
  if (is_running_kernel) {
    if (std::optional<KernelRecords> records = read_syslog()) return *std::move(records);
  }
  return system_error(path, refusal);
}

std::optional<KernelRecord> parse_kernel_record(std::string_view line) {
  const std::size_t semicolon = line.find(';');
  if (semicolon == std::string_view::npos) return std::nullopt;
  std::string_view head = line.substr(0, semicolon);
  const auto take_number = [&head]() -> std::optional<std::uint64_t> {
    const std::size_t comma = head.find(',');
    if (comma == std::string_view::npos) return std::nullopt;
    return parse_counter(std::exchange(head, head.substr(comma + 1)).substr(0, comma));
  };
  const auto priority = take_number();
  const auto sequence = take_number();
  const auto microseconds = take_number();
  if (!priority || !microseconds || *microseconds > INT64_MAX / 1000) return std::nullopt;
  return KernelRecord{.sequence = sequence,
                      .since_boot = std::chrono::microseconds(*microseconds),
                      .from_kernel = is_kernel_priority(*priority),
                      .text = std::string(line.substr(semicolon + 1))};
}

std::vector<KernelRecord> parse_syslog(std::string_view text) {
  KernelRecords records;
  std::string_view last_prefix;
  for (const std::string_view line : split(text, "\n")) {
    std::optional<KernelRecord> record = parse_syslog_line(line);
    if (!record) continue;
    const std::string_view prefix = line.substr(0, line.size() - record->text.size());
    if (prefix == last_prefix) {
      records.back().text += "\\x0a" + record->text;
    } else {
      records.push_back(*std::move(record));
    }
    last_prefix = prefix;
  }
  return records;
}

std::optional<KernelRecord> parse_syslog_line(std::string_view line) {
  const std::size_t open = line.find(">[");
  const std::size_t close = line.find(']');
  if (!line.starts_with('<') || close == std::string_view::npos || open >= close) return std::nullopt;
  const auto priority = parse_counter(line.substr(1, open - 1));
  const auto seconds = parse_real(trim(line.substr(open + 2, close - open - 2)));
  if (!priority || !seconds || *seconds < 0 || *seconds > 1e9) return std::nullopt;
  // Some kernels add the caller, as in "[  T123]", before the space.
  const std::size_t space = line.find("] ", close);
  return KernelRecord{
      .since_boot = std::chrono::round<std::chrono::microseconds>(std::chrono::duration<double>(*seconds)),
      .from_kernel = is_kernel_priority(*priority),
      .text = std::string(space == std::string_view::npos ? "" : line.substr(space + 2))};
}

}  // namespace koord::host
