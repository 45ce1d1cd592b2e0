#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "host/cgroup_layout.hpp"
#include "host/cgroup_tree.hpp"

namespace koord::host {

/// Anolis kernels turn their two schedulers on and off with these. Mainline kernels have none.
enum class Switch { group_identity, core_sched, core_sched_feature };
constexpr Switch switches[] = {Switch::group_identity, Switch::core_sched, Switch::core_sched_feature};

/// The name of the switch's file.
std::string_view switch_name(Switch which);
/// What to write to it.
std::string_view switch_text(Switch which, bool on);

/// The switches under the procfs and sysfs mounted at `proc` and `sys`.
struct SwitchFiles {
  std::string proc;
  std::string sys;

  std::string path(Switch which) const;
  /// One of the two switch_text()s.
  Expected<std::string> read(Switch which) const;
  Expected<void> write(Switch which, std::string_view text) const;
};

enum class CookieSupport { works, switched_off, not_in_kernel, no_smt, plain_tree };
/// Why cookies cannot be set.
std::string_view cookie_obstacle(CookieSupport support);

struct KernelFeatures {
  bool bvt = false;
  bool cpu_idle = false;
  /// cgroup v1 has no memsw files, as with swap accounting off.
  bool lacks_swap_limit = false;
  CookieSupport cookies = CookieSupport::not_in_kernel;
  std::optional<bool> switch_states[std::size(switches)];

  static KernelFeatures detect(const CgroupTree& tree, const CgroupLayout& layout, const SwitchFiles& switch_files);

  /// Nothing if the kernel has no such switch.
  std::optional<bool> state(Switch which) const { return switch_states[static_cast<int>(which)]; }
  bool can_set_cookies() const { return cookies == CookieSupport::works || cookies == CookieSupport::switched_off; }
};

}  // namespace koord::host
