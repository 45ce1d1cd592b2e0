#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace koord::hook {

// Feature gates that change what another gate does.
constexpr std::string_view be_cpu_manager = "BECPUManager";
constexpr std::string_view hami_monitor = "HamiCoreVGPUMonitor";

/// koordlet's --feature-gates.
class Features {
 public:
  /// Each word is "Name=bool,...". AllAlpha and AllBeta set the gates that are not named. Throws a bad-input Error.
  explicit Features(const std::vector<std::string>& words = {});

  bool is_on(std::string_view name) const { return on_.contains(name); }

 private:
  std::set<std::string_view> on_;
};

/// What the command line says to the gates.
struct Settings {
  Features features;
  bool keeps_quota_with_cpuset = false;
  std::string hami_library = "/usr/local/vgpu/libvgpu.so";
};

}  // namespace koord::hook
