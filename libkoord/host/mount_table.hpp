#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace koord::host {

struct Mount {
  std::uint64_t id = 0, parent_id = 0;
  std::uint32_t major = 0, minor = 0;  // the same for all mounts of one filesystem
  std::string root;                    // the directory or file of the filesystem that is mounted
  std::string point;
  std::string options;  // of this mount
  std::string type;
  std::string source;
  std::string super_options;  // of the filesystem
};

/// /proc/PID/mountinfo. Nothing for a text that cannot be made out.
std::optional<std::vector<Mount>> parse_mountinfo(std::string_view text);

/// Leaves out the mounts that no path leads to, because another was mounted on top of them or of a directory above.
std::vector<Mount> reachable_mounts(const std::vector<Mount>& mounts);

/// Whether a comma-separated list has exactly this option.
bool has_option(std::string_view options, std::string_view option);

/// Whether `path` is `directory` or lies below it.
bool is_within(std::string_view path, std::string_view directory);

}  // namespace koord::host
