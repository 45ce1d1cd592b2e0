#include "hook/apply/cgroup_writer.hpp"

#include <fmt/core.h>

namespace koord::hook {

using host::CgroupFile;

Expected<void> CgroupWriter::write(CgroupFile file, const std::string& cgroup, const std::string& text) {
  const host::CgroupTree& tree = target_.tree;
  if (!target_.is_unit(cgroup) || !host::has_unit_property(file, tree.version())) return tree.write(file, cgroup, text);
  const Expected<std::string> earlier = tree.read(file, cgroup);
  if (!earlier) return tree.write(file, cgroup, text);
  const std::string earlier_quota = tree.read(CgroupFile::quota, cgroup).value_or("");
  const std::int64_t period = host::parse_period(text).value_or(target_.period_of(cgroup));

  // systemd goes first. If we are killed in between, the file still differs or is already right.
  if (!set_property(file, cgroup, text, period)) return tree.write(file, cgroup, text);
  restore_period(cgroup, period);
  Expected<void> result = tree.write(file, cgroup, text);
  // Under nsdelegate, a daemon in a pod may not write its own container's files. systemd has done that for it.
  if (!result && result.error().number == EPERM) {
    const std::string now = tree.read(file, cgroup).value_or(*earlier);
    const bool is_rounded = file == CgroupFile::quota && target_.is_rounded_by_systemd(cgroup, text, now);
    if (is_rounded || host::same_value(file, text, now)) result = {};
  }
  if (!result && set_property(file, cgroup, *earlier, period)) restore_period(cgroup, period);
  if (!result || file != CgroupFile::quota) restore_exact_quota(cgroup, earlier_quota);
  return result;
}

bool CgroupWriter::set_property(CgroupFile file, const std::string& cgroup, const std::string& text,
                                std::int64_t period) {
  if (!systemd_) systemd_ = host::Systemd::connect(target_.paths.systemd_socket());
  const Expected<void> result = systemd_->and_then([&](const host::Systemd& systemd) {
    const std::string_view unit = host::unit_of_cgroup(cgroup);
    // crun sets the memory limit's property for v2 on v1 as well, and systemd then goes by that one.
    const bool is_cruns_limit = file == CgroupFile::memory && target_.inner_cgroup(cgroup);
    if (is_cruns_limit && target_.tree.version() == host::CgroupVersion::v1) {
      Expected<void> set = systemd.set_property(unit, file, host::CgroupVersion::v2, text, period);
      if (!set) return set;
    }
    return systemd.set_property(unit, file, target_.tree.version(), text, period);
  });
  if (result) return true;
  const int number = result.error().number;
  // A unit that has gone loses nothing. A systemd that refuses "idle" is older than 252, and leaves cpu.idle alone.
  if (systemd_->has_value() && (number == ENOENT || (file == CgroupFile::idle && number == EINVAL))) return false;
  // Each further call would take as long.
  if (number == ETIMEDOUT) systemd_ = system_error(target_.paths.systemd_socket(), number);
  const SystemError& error = systemd_->has_value() ? result.error() : systemd_->error();
  diagnostics_.insert({Diagnostic::Kind::warning, "", "",
                       fmt::format("systemd was not told, so a daemon-reload will undo our values: {}", error.text())});
  return false;
}

/// systemd gives the usual period to a cgroup without a quota, and the plan's quotas are for the one that it had.
void CgroupWriter::restore_period(const std::string& cgroup, std::int64_t period) {
  if (target_.period_of(cgroup) == period) return;
  if (period == host::usual_period) {
    // The unit has kept another period from before that, which came back with the quota.
    set_property(CgroupFile::period, cgroup, std::to_string(period), period);
  } else if (target_.tree.version() == host::CgroupVersion::v1) {
    static_cast<void>(target_.tree.write(CgroupFile::period, cgroup, std::to_string(period)));
  } else if (target_.tree.read(CgroupFile::quota, cgroup).value_or("").starts_with("max")) {
    static_cast<void>(target_.tree.write(CgroupFile::quota, cgroup, fmt::format("max {}", period)));
  }
}

void CgroupWriter::restore_exact_quota(const std::string& cgroup, const std::string& earlier) const {
  const std::string now = target_.tree.read(CgroupFile::quota, cgroup).value_or("");
  if (now != earlier && target_.is_rounded_by_systemd(cgroup, earlier, now)) {
    static_cast<void>(target_.tree.write(CgroupFile::quota, cgroup, earlier));
  }
}

}  // namespace koord::hook
