#include "health/sources/kernel_release.hpp"

#include "base/text.hpp"
#include "host/proc_text.hpp"

namespace koord::health {

bool is_linux_at_least(const host::Root& root, std::uint64_t major, std::uint64_t minor) {
  const std::string release = root.read("/proc/sys/kernel/osrelease").value_or("");
  const std::vector<std::string_view> numbers = split(release, ".");
  if (numbers.size() < 2) return false;
  const std::pair found(host::parse_counter(numbers[0]).value_or(0), host::parse_counter(numbers[1]).value_or(0));
  return found >= std::pair(major, minor);
}

}  // namespace koord::health
