#include "health/check.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <cstring>

namespace koord::health {

extern const Check band_width_check, cpu_idle_time_check, cpu_request_check, d_process_num_check, device_io_check,
    file_descriptor_check, free_memory_check, load5_check, mem_request_check, mountpoint_inode_check,
    mountpoint_storage_check, pod_num_check, process_num_check, z_process_num_check, clock_sync_check, conntrack_check,
    inotify_check, kernel_log_check, kubelet_check, oom_kills_check, pressure_check, read_only_mounts_check;

std::span<const Check* const> built_in_checks() {
  static const Check* const checks[] = {
      &band_width_check,
      &cpu_idle_time_check,
      &cpu_request_check,
      &d_process_num_check,
      &device_io_check,
      &file_descriptor_check,
      &free_memory_check,
      &load5_check,
      &mem_request_check,
      &mountpoint_inode_check,
      &mountpoint_storage_check,
      &pod_num_check,
      &process_num_check,
      &z_process_num_check,
      &clock_sync_check,
      &conntrack_check,
      &inotify_check,
      &kernel_log_check,
      &kubelet_check,
      &oom_kills_check,
      &pressure_check,
      &read_only_mounts_check,
  };
  return checks;
}

bool matches(const char* pattern, const std::string& subject) {
  // Most subjects lack the pattern's first plain text, and that is ten times quicker to find out.
  const char* plain = pattern + std::strspn(pattern, "*");
  if (subject.find(plain, 0, std::strcspn(plain, "*?[\\")) == std::string::npos) return false;
  return pattern == subject || ::fnmatch(pattern, subject.c_str(), 0) == 0;
}

bool Settings::selects(const std::string& subject, bool by_default) const {
  const auto fits = [&](const std::string& pattern) { return matches(pattern.c_str(), subject); };
  return std::ranges::none_of(exclude, fits) && (include.empty() ? by_default : std::ranges::any_of(include, fits));
}

Reading Settings::judge(std::string subject, double value, std::string text) const {
  const auto own =
      std::ranges::find_if(overrides, [&](const Override& it) { return matches(it.pattern.c_str(), subject); });
  const Limits& applied = own == overrides.end() ? limits : own->limits;
  return {std::move(subject), applied.judge(value), value, std::move(text), applied};
}

}  // namespace koord::health
