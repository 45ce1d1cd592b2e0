#include "hook/plan/comparison.hpp"

#include <fmt/core.h>

#include "hook/model/units.hpp"

namespace koord::hook {

using host::CgroupFile;

bool Comparison::compare_cgroup(const std::string& path, const Desired& desired, const DescribeSubject& subject) {
  Cgroup cgroup{path, subject, desired.memory_includes_swap};
  compare_shares(desired, cgroup);
  compare_quota(desired, cgroup);
  compare_number(CgroupFile::memory, desired.memory, cgroup);
  if (desired.memory_includes_swap) compare_swap(*desired.memory, cgroup);
  if (desired.cpus_to_leave && !target_.is_assumed) leave_cpus(*desired.cpus_to_leave, cgroup);
  if (desired.cpus && !desired.cpus->value.empty()) compare_cpus(*desired.cpus, desired.cpus_are_shared, cgroup);
  compare_number(CgroupFile::bvt, desired.bvt, cgroup);
  compare_number(CgroupFile::idle, desired.idle, cgroup);
  return cgroup.exists;
}

void Comparison::compare_node(const Desired& desired) {
  for (const auto& [state, hook, reason] : desired.switches) {
    compare_file({Location::Kind::kernel_switch, "", std::string(host::switch_name(state.which))},
                 std::string(host::switch_text(state.which, state.on)), hook, reason);
  }
  for (const auto& [file, hook, reason] : desired.files) {
    compare_file({Location::Kind::terway_file, "", std::string(file.name)}, file.content, hook, reason);
  }
}

Content Comparison::read(CgroupFile file, std::string_view hook, bool is_promised, Cgroup& cgroup) {
  Expected<std::string> text = target_.tree.read(file, cgroup.path);
  ++plan_.files_read;
  if (text) return std::move(*text);
  const host::Controller controller = host::controller_of(file);
  const int number = text.error().number;
  // ENODEV comes from a file whose cgroup was removed after we opened it.
  if (number != ENOENT && number != ENODEV) {
    report(Diagnostic::Kind::problem, hook, "cannot read " + text.error().text(), cgroup);
  } else if (target_.tree.has(controller) && !target_.tree.exists(controller, cgroup.path)) {
    cgroup.exists = false;
  } else {
    plan_.diagnostics.insert(
        {is_promised ? Diagnostic::Kind::unsupported : Diagnostic::Kind::warning, "", std::string(hook),
         fmt::format("a cgroup has no {}; the {} controller is off there, or the kernel lacks the file",
                     host::file_name(file, target_.tree.version()), host::controller_name(controller))});
  }
  return std::nullopt;
}

void Comparison::compare_number(CgroupFile file, const std::optional<DesiredValue<std::int64_t>>& wanted,
                                Cgroup& cgroup) {
  if (!wanted) return;
  if (target_.is_assumed) {
    if (wanted->value == 0) return;  // as in any new cgroup
    add(file, {}, host::kernel_text(file, target_.tree.version(), wanted->value), wanted->hook, wanted->reason, cgroup);
    return;
  }
  const bool is_promised = wanted->value != (file == CgroupFile::memory ? host::unlimited : 0);
  if (const Content current = read(file, wanted->hook, is_promised, cgroup))
    change_number(file, *wanted, *current, cgroup);
}

void Comparison::compare_shares(const Desired& desired, Cgroup& cgroup) {
  const std::size_t earlier_changes = plan_.changes.size();
  compare_number(CgroupFile::shares, desired.shares, cgroup);
  if (plan_.changes.size() == earlier_changes) return;
  Change& change = plan_.changes.back();
  change.is_reset_by_updates = node_.grants && node_.kubelet_updates_containers() && !change.subject.part().empty();
}

void Comparison::compare_quota(const Desired& desired, Cgroup& cgroup) {
  if (!desired.quota || target_.is_assumed) {
    compare_number(CgroupFile::quota, desired.quota, cgroup);
    return;
  }
  const std::int64_t quota = desired.quota->value;
  const bool is_promised = quota != host::unlimited && !desired.scaled_quota;
  const Content current = read(CgroupFile::quota, desired.quota->hook, is_promised, cgroup);
  if (!current) return;
  if (desired.scaled_quota && host::parse_number(CgroupFile::quota, *current) == host::unlimited) return;
  const std::int64_t period = quota == host::unlimited ? host::usual_period : period_of(*current, cgroup);
  // Only systemd may be able to write ours, and it cannot come closer.
  const std::int64_t exact = quota_for_period(quota, period);
  if (host::parse_number(CgroupFile::quota, *current) != exact &&
      target_.is_rounded_by_systemd(cgroup.path, std::to_string(exact), *current) &&
      target_.is_own_cgroup(cgroup.path)) {
    return;
  }
  const std::size_t earlier_changes = plan_.changes.size();
  if (period == host::usual_period) {
    change_number(CgroupFile::quota, *desired.quota, *current, cgroup);
  } else {
    const std::string reason = fmt::format("{}, for the CFS period {}", desired.quota->reason, period);
    change_number(CgroupFile::quota, {exact, desired.quota->hook, reason}, *current, cgroup);
  }
  if (!desired.scaled_quota) return;
  const std::int64_t granted = quota_for_period(*desired.scaled_quota, period);
  const bool is_as_granted = host::parse_number(CgroupFile::quota, *current) == granted;
  if (plan_.changes.size() == earlier_changes) {
    if (is_as_granted && node_.ratio > 1.0) give_back_to_kubelet(CgroupFile::quota, *current, cgroup);
    return;
  }
  Change& change = plan_.changes.back();
  if (is_as_granted) {
    change.kubelets_value = change.from;
  } else if (desired.follows_resize && quota <= *desired.scaled_quota) {
    // Were `quota` above the grant, it would be room that a container still needs.
    change.kubelets_value = host::kernel_text(CgroupFile::quota, target_.tree.version(), granted);
  }
}

void Comparison::give_back_to_kubelet(CgroupFile file, const std::string& current, const Cgroup& cgroup) {
  Location where{Location::Kind::cgroup_file, cgroup.path, std::string(host::file_name(file, target_.tree.version()))};
  if (earlier_value_ && earlier_value_(where, current)) plan_.no_longer_ours.push_back(std::move(where));
}

void Comparison::compare_swap(const DesiredValue<std::int64_t>& memory, Cgroup& cgroup) {
  if (target_.is_assumed || target_.tree.version() != host::CgroupVersion::v1) return;
  const Expected<std::string> current = target_.tree.read(CgroupFile::memory_and_swap, cgroup.path);
  ++plan_.files_read;
  if (!current || already_holds(CgroupFile::memory_and_swap, memory.value, *current)) return;
  add(CgroupFile::memory_and_swap, *current, std::to_string(memory.value), memory.hook, memory.reason, cgroup);
}

std::int64_t Comparison::period_of(const std::string& quota_text, const Cgroup& cgroup) {
  if (target_.tree.version() == host::CgroupVersion::v2) {
    return host::parse_period(quota_text).value_or(host::usual_period);
  }
  ++plan_.files_read;
  return target_.period_of(cgroup.path);
}

void Comparison::change_number(CgroupFile file, const DesiredValue<std::int64_t>& wanted, const std::string& current,
                               Cgroup& cgroup) {
  if (already_holds(file, wanted.value, current) || !make_way(file, wanted, cgroup)) return;
  add(file, current, host::kernel_text(file, target_.tree.version(), wanted.value), wanted.hook, wanted.reason, cgroup);
}

bool Comparison::already_holds(CgroupFile file, std::int64_t value, const std::string& text) const {
  const host::CgroupVersion version = target_.tree.version();
  if (host::same_value(file, text, host::kernel_text(file, version, value))) return true;
  return file == CgroupFile::shares && version == host::CgroupVersion::v2 &&
         host::parse_number(file, text) == host::quadratic_weight(value);
}

bool Comparison::make_way(CgroupFile file, const DesiredValue<std::int64_t>& wanted, Cgroup& cgroup) {
  const auto other = [&](CgroupFile neighbour) { return target_.tree.read(neighbour, cgroup.path).value_or(""); };
  const std::string text = std::to_string(wanted.value);
  if (file == CgroupFile::shares && host::parse_number(CgroupFile::idle, other(CgroupFile::idle)) == 1) {
    report(Diagnostic::Kind::skipped, wanted.hook,
           "its weight is left alone, as the kernel takes none while cpu.idle is 1", cgroup);
    return false;
  }
  if (file == CgroupFile::quota && wanted.value != host::unlimited) {
    if (const std::string burst = other(CgroupFile::burst);
        host::parse_number(CgroupFile::burst, burst) > wanted.value) {
      add(CgroupFile::burst, burst, text, wanted.hook, "a burst may not exceed the quota", cgroup);
    }
  }
  if (file == CgroupFile::memory && !cgroup.memory_includes_swap) {
    const std::string with_swap = other(CgroupFile::memory_and_swap);
    const std::int64_t ceiling = host::parse_number(CgroupFile::memory_and_swap, with_swap).value_or(host::unlimited);
    if (ceiling != host::unlimited && (wanted.value == host::unlimited || wanted.value > ceiling)) {
      add(CgroupFile::memory_and_swap, with_swap, text, wanted.hook, "the memory limit may not exceed it", cgroup);
    }
  }
  return true;
}

void Comparison::compare_cpus(const DesiredValue<CpuSet>& wanted, bool is_shared, Cgroup& cgroup) {
  if (target_.is_assumed) {
    add(CgroupFile::cpus, {}, wanted.value.text(), wanted.hook, wanted.reason, cgroup);
    return;
  }
  const Content current = read(CgroupFile::cpus, wanted.hook, !is_shared, cgroup);
  if (!current) return;
  const CpuSet now = CpuSet::parse(*current).value_or(CpuSet());
  CpuSet cpus = wanted.value;
  // An empty cpuset has all its parent's CPUs.
  if (is_shared && !now.empty() && !now.contains(cpus)) {
    const CpuSet withheld = (cpus - now) & doubtful_cpus_();
    cpus -= withheld;
    if (!withheld.empty()) {
      report(cpus.empty() ? Diagnostic::Kind::problem : Diagnostic::Kind::skipped, wanted.hook,
             fmt::format("it does not gain the CPUs {}, which may belong to a pod that is not known", withheld.text()),
             cgroup);
    }
  }
  if (!cpus.empty() && cpus != now) add(CgroupFile::cpus, current, cpus.text(), wanted.hook, wanted.reason, cgroup);
}

void Comparison::leave_cpus(const DesiredValue<CpuSet>& to_leave, Cgroup& cgroup) {
  const Expected<std::string> current = target_.tree.read(CgroupFile::cpus, cgroup.path);
  ++plan_.files_read;
  if (!current) return;
  const Pools& pools = node_.pools.value();
  const auto cpus_in = [&](const std::string& text) {
    const CpuSet cpus = CpuSet::parse(text).value_or(CpuSet());
    return cpus.empty() ? pools.all : cpus;
  };
  const CpuSet now = cpus_in(*current);
  if (to_leave.value.empty() && now == pools.all) return;
  const CpuSet& shared = pools.kubelets_shared.empty() ? pools.all : pools.kubelets_shared;
  // The kubelet has pinned it.
  if ((now & shared).empty()) return;
  CpuSet cpus = now - to_leave.value;
  if (const CpuSet lacking = shared - now - to_leave.value; !lacking.empty() && earlier_value_) {
    const std::string name(host::file_name(CgroupFile::cpus, target_.tree.version()));
    if (const Content earlier = earlier_value_({Location::Kind::cgroup_file, cgroup.path, name}, *current)) {
      cpus |= (cpus_in(*earlier) & lacking) - doubtful_cpus_();
    }
  }
  if (cpus.empty()) {
    report(Diagnostic::Kind::problem, to_leave.hook, "its cpuset is left alone, as other pods have all of it", cgroup);
  } else if (cpus != now) {
    add(CgroupFile::cpus, *current, cpus.text(), to_leave.hook, to_leave.reason, cgroup);
  }
}

void Comparison::compare_file(Location where, Content wanted, std::string_view hook, const std::string& reason) {
  const Expected<Content> current = target_.read(where);
  ++plan_.files_read;
  if (!current) {
    plan_.diagnostics.insert(
        {Diagnostic::Kind::problem, "", std::string(hook), "cannot read " + current.error().text()});
  } else if (!target_.same(where, *current, wanted)) {
    plan_.changes.push_back({std::move(where), *current, std::move(wanted), std::string(hook), reason, {"node"}});
  }
}

void Comparison::add(CgroupFile file, Content from, std::string to, std::string_view hook, std::string reason,
                     Cgroup& cgroup) {
  const std::string name(host::file_name(file, target_.tree.version()));
  plan_.changes.push_back({{Location::Kind::cgroup_file, cgroup.path, name},
                           std::move(from),
                           std::move(to),
                           std::string(hook),
                           std::move(reason),
                           cgroup.subject()});
}

void Comparison::report(Diagnostic::Kind kind, std::string_view hook, std::string message, const Cgroup& cgroup) {
  plan_.diagnostics.insert({kind, cgroup.subject().text, std::string(hook), std::move(message)});
}

}  // namespace koord::hook
