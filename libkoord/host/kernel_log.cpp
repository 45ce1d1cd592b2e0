#include "host/kernel_log.hpp"

#include <fcntl.h>

#include "base/text.hpp"
#include "host/proc_text.hpp"

namespace koord::host {

std::optional<KernelRecord> parse_kernel_record(std::string_view line) {
  constexpr std::uint64_t priorities_per_facility = 8;  // the kernel's facility is 0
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

}  // namespace koord::host
