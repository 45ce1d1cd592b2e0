#include "host/mount_table.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "base/text.hpp"
#include "host/proc_text.hpp"

namespace koord::host {
namespace {

/// The kernel writes awkward bytes as a backslash and three octal digits.
std::string unescape_octal(std::string_view text) {
  const auto is_octal = [](char letter) { return letter >= '0' && letter <= '7'; };
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\' && i + 3 < text.size() && std::all_of(&text[i + 1], &text[i + 1] + 3, is_octal)) {
      plain += static_cast<char>((text[i + 1] - '0') << 6 | (text[i + 2] - '0') << 3 | (text[i + 3] - '0'));
      i += 3;
    } else {
      plain += text[i];
    }
  }
  return plain;
}

/// Empty for "/" and for what lies directly in it.
std::string_view parent_directory(std::string_view path) { return path.substr(0, path.rfind('/')); }

/// A line of fs/proc_namespace.c's show_mountinfo().
std::optional<Mount> parse_mount(std::string_view line) {
  const std::size_t dash = line.find(" - ");
  if (dash == std::string_view::npos) return std::nullopt;
  Words words(line.substr(0, dash));
  const auto id = words.next_counter();
  const auto parent_id = words.next_counter();
  const std::vector<std::string_view> device = split(words.next(), ":");
  const std::string_view root = words.next();
  const std::string_view point = words.next();
  const std::string_view options = words.next();
  // The source may be empty, so every space counts here.
  const std::vector<std::string_view> filesystem = split(line.substr(dash + 3), " ");
  if (!id || !parent_id || device.size() != 2 || !point.starts_with('/') || filesystem.size() < 3) return std::nullopt;
  const auto major = parse_counter(device[0]);
  const auto minor = parse_counter(device[1]);
  if (!major || !minor) return std::nullopt;
  return Mount{.id = *id,
               .parent_id = *parent_id,
               .major = static_cast<std::uint32_t>(*major),
               .minor = static_cast<std::uint32_t>(*minor),
               .root = unescape_octal(root),
               .point = unescape_octal(point),
               .options = std::string(options),
               .type = unescape_octal(filesystem[0]),
               .source = unescape_octal(filesystem[1]),
               .super_options = std::string(filesystem[2])};
}

}  // namespace

std::optional<std::vector<Mount>> parse_mountinfo(std::string_view text) {
  std::vector<Mount> mounts;
  for (const std::string_view line : split(text, "\n")) {
    if (line.empty()) continue;
    std::optional<Mount> mount = parse_mount(line);
    if (!mount) return std::nullopt;
    mounts.push_back(std::move(*mount));
  }
  return mounts.empty() ? std::nullopt : std::optional(std::move(mounts));
}

std::vector<Mount> reachable_mounts(const std::vector<Mount>& mounts) {
  std::unordered_map<std::uint64_t, const Mount*> by_id;
  std::map<std::pair<std::uint64_t, std::string_view>, const Mount*> by_parent_and_point;
  for (const Mount& mount : mounts) {
    by_id[mount.id] = &mount;
    if (mount.parent_id != mount.id) by_parent_and_point[{mount.parent_id, mount.point}] = &mount;
  }
  // A walk to the mount's point must not be led off by a sibling, on its own level or on any above.
  const auto is_led_to = [&](const Mount* mount) {
    constexpr int deepest = 256;  // the ids in a damaged table may form a circle
    for (int depth = 0; depth < deepest && mount->parent_id != mount->id; ++depth) {
      const auto parent = by_id.find(mount->parent_id);
      if (by_parent_and_point.at({mount->parent_id, mount->point}) != mount) return false;
      if (parent == by_id.end()) break;
      for (std::string_view above = parent_directory(mount->point); !above.empty(); above = parent_directory(above)) {
        if (by_parent_and_point.contains({mount->parent_id, above})) return false;
      }
      mount = parent->second;
    }
    return true;
  };
  std::vector<Mount> reachable;
  for (const Mount& mount : mounts) {
    if (!by_parent_and_point.contains({mount.id, mount.point}) && is_led_to(&mount)) reachable.push_back(mount);
  }
  return reachable;
}

bool has_option(std::string_view options, std::string_view option) {
  for (std::size_t at = options.find(option); at != std::string_view::npos; at = options.find(option, at + 1)) {
    const std::size_t end = at + option.size();
    if ((at == 0 || options[at - 1] == ',') && (end == options.size() || options[end] == ',')) return true;
  }
  return false;
}

bool is_within(std::string_view path, std::string_view directory) {
  if (!path.starts_with(directory)) return false;
  return path.size() == directory.size() || directory.ends_with('/') || path[directory.size()] == '/';
}

}  // namespace koord::host
