#pragma once

#include <optional>
#include <string>

#include "hook/pools.hpp"
#include "host/kernel_features.hpp"

namespace koord::hook {

/// Where the host's files are. A directory that is given is used as it is; the others have their usual place under
/// `root`.
struct HostPaths {
  std::string root;
  std::string cgroups, proc, sys, kubelet, terway, state;
  /// The kubelet's cgroupRoot, for a machine with several.
  std::string kubelet_cgroup;

  std::string locate(const std::string& given, std::string_view usual) const;
  std::string state_directory() const { return locate(state, "/var/lib/koordctl"); }
};

/// Something that we can read and write, named so that any mount of the host's files can find it again.
struct Location {
  enum class Kind { cgroup_file, cookies, kernel_switch, terway_file };

  Kind kind = Kind::cgroup_file;
  std::string cgroup;
  std::string file;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the 0 in the generated comparison for a pointer.
  auto operator<=>(const Location&) const = default;
};

/// A file's bytes; nothing if there is no such file.
using Content = std::optional<std::string>;

/// The node as it is now. Safe in threads.
class Machine {
 public:
  /// Throws only if several kubelets' cgroups could be meant.
  explicit Machine(HostPaths paths);
  /// One that is not at hand, whose kernel can do everything.
  Machine(host::CgroupVersion version, bool systemd);

  /// Throws a could-not-run Error that says what to try.
  void require_kubepods() const;

  /// Reading every CPU's files is slow, so `known` is used while the same CPUs are online.
  CpuFacts cpu_facts(Notes& notes, const CpuFacts* known = nullptr) const;

  std::optional<host::Knob> knob_at(const Location& where) const;
  /// As the host names it.
  std::string path(const Location& where) const;
  /// False once the cgroup, or the kernel, that had it has gone.
  bool exists(const Location& where) const;
  // Not for cookies.
  Expected<Content> read(const Location& where) const;
  Expected<void> write(const Location& where, const Content& content) const;
  bool same(const Location& where, const Content& left, const Content& right) const;

  HostPaths paths;
  host::CgroupTree tree;
  host::Switchboard board;
  host::CgroupLayout layout;
  host::KernelFeatures kernel;
  bool has_kubepods = false;
  bool is_imagined = false;
};

std::optional<host::Switch> switch_named(std::string_view file);

/// Creates what is missing of `path`. Only the last directory gets `mode`.
Expected<void> make_directories(const std::string& path, unsigned mode);

}  // namespace koord::hook
