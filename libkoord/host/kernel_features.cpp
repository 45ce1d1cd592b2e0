#include "host/kernel_features.hpp"

#include <fcntl.h>

#include "base/text.hpp"
#include "host/core_sched.hpp"
#include "host/root.hpp"

namespace koord::host {

std::string_view switch_name(Switch which) {
  switch (which) {
    case Switch::group_identity: return "sched_group_identity_enabled";
    case Switch::core_sched: return "sched_core";
    case Switch::core_sched_feature: break;
  }
  return "sched_features";
}

std::string_view switch_text(Switch which, bool on) {
  if (which == Switch::core_sched_feature) return on ? "CORE_SCHED" : "NO_CORE_SCHED";
  return on ? "1" : "0";
}

std::string SwitchFiles::path(Switch which) const {
  return child_path(which == Switch::core_sched_feature ? sys + "/kernel/debug" : proc + "/sys/kernel",
                    switch_name(which));
}

Expected<std::string> SwitchFiles::read(Switch which) const {
  const Expected<std::string> text = read_file(path(which));
  if (!text || which != Switch::core_sched_feature) return text;
  for (const std::string_view word : split(trim(*text), " ")) {
    if (word == switch_text(which, true) || word == switch_text(which, false)) return std::string(word);
  }
  return system_error(path(which), ENOENT);
}

Expected<void> SwitchFiles::write(Switch which, std::string_view text) const {
  const std::string name = path(which);
  const Descriptor file(::open(name.c_str(), O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  if (!file) return system_error(name, errno);
  return write_value(file, text, name);
}

std::string_view cookie_obstacle(CookieSupport support) {
  switch (support) {
    case CookieSupport::works: return "";
    case CookieSupport::switched_off: return "core scheduling is switched off";
    case CookieSupport::not_in_kernel: return "the kernel has no core scheduling";
    case CookieSupport::no_smt: return "the CPUs have no SMT siblings, so the kernel refuses core scheduling";
    case CookieSupport::plain_tree: break;
  }
  return "the cgroup root is a plain directory tree, whose process ids are not this machine's";
}

KernelFeatures KernelFeatures::detect(const CgroupTree& tree, const CgroupLayout& layout,
                                      const SwitchFiles& switch_files) {
  KernelFeatures features;
  for (const Switch which : switches) {
    const Expected<std::string> text = switch_files.read(which);
    if (text) features.switch_states[static_cast<int>(which)] = trim(*text) != switch_text(which, false);
  }
  const auto has_file = [&](CgroupFile cgroup_file, std::string_view cgroup) {
    return tree.exists(Controller::cpu, child_path(cgroup, file_name(cgroup_file, tree.version())));
  };
  const std::string& kubepods = layout.qos_cgroup(KubeQos::guaranteed);
  features.bvt =
      has_file(CgroupFile::bvt, kubepods) || has_file(CgroupFile::bvt, "") || features.state(Switch::group_identity);
  features.cpu_idle = has_file(CgroupFile::idle, kubepods);
  features.lacks_swap_limit = tree.version() == CgroupVersion::v1 && tree.read(CgroupFile::memory, kubepods) &&
                              !tree.read(CgroupFile::memory_and_swap, kubepods);

  const Expected<Cookie> probe = cookie_of(0);
  if (!tree.is_kernel()) {
    features.cookies = CookieSupport::plain_tree;
  } else if (probe) {
    features.cookies = CookieSupport::works;
  } else if (features.state(Switch::core_sched) == false || features.state(Switch::core_sched_feature) == false) {
    features.cookies = CookieSupport::switched_off;
  } else if (probe.error().number == ENODEV) {
    features.cookies = CookieSupport::no_smt;
  }
  return features;
}

}  // namespace koord::host
