#pragma once

#include <compare>
#include <optional>
#include <string>

namespace koord::hook {

/// Something that we can read and write, named so that any mount of the host's files can find it again.
struct Location {
  enum class Kind {
    cgroup_file,
    cookies,        // of the processes in `cgroup`
    oom_scores,     // of those too
    kernel_switch,  // `file` is a host::switch_name()
    terway_file,
    directory,  // `file` is a host path that is mounted into the pod whose cgroup is `cgroup`
  };

  Kind kind = Kind::cgroup_file;
  std::string cgroup;
  std::string file;

  /// Within a kind, a cgroup sorts before those below it.
  auto operator<=>(const Location&) const = default;
};

/// A file's bytes, or a directory's mode in octal. Nothing if there is no such file or directory.
using Content = std::optional<std::string>;

}  // namespace koord::hook
