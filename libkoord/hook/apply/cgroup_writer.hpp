#pragma once

#include "hook/plan/target_node.hpp"
#include "host/systemd_units.hpp"

namespace koord::hook {

/// Writes cgroup files. Under the systemd driver it gives each value to the cgroup's unit too, so that it lasts.
class CgroupWriter {
 public:
  explicit CgroupWriter(const TargetNode& target) : target_(target) {}

  /// The result is the kernel's. What goes wrong with systemd is kept for diagnostics().
  Expected<void> write(host::CgroupFile file, const std::string& cgroup, const std::string& text);
  const Diagnostics& diagnostics() const { return diagnostics_; }

 private:
  /// False if systemd was not told.
  bool set_property(host::CgroupFile file, const std::string& cgroup, const std::string& text, std::int64_t period);
  void restore_period(const std::string& cgroup, std::int64_t period);
  void restore_exact_quota(const std::string& cgroup, const std::string& earlier) const;

  const TargetNode& target_;
  std::optional<Expected<host::Systemd>> systemd_;  // from the first write that needs it
  Diagnostics diagnostics_;
};

}  // namespace koord::hook
