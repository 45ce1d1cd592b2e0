#include "hook/plan/comparison.hpp"

#include <fmt/core.h>

namespace koord::hook {

using host::CgroupFile;

bool Comparison::compare_cgroup(const std::string& path, const Desired& desired, const DescribeSubject& subject) {
  Cgroup cgroup{path, subject};
  compare_number(CgroupFile::shares, desired.shares, cgroup);
  compare_number(CgroupFile::quota, desired.quota, cgroup);
  compare_number(CgroupFile::memory, desired.memory, cgroup);
  if (desired.cpus && !desired.cpus->value.empty()) compare_cpus(*desired.cpus, cgroup);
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

Content Comparison::read(CgroupFile file, std::string_view hook, Cgroup& cgroup) {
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
        {Diagnostic::Kind::unsupported, "", std::string(hook),
         fmt::format("a cgroup has no {}; the {} controller is off there, or the kernel lacks the file",
                     host::file_name(file, target_.tree.version()), host::controller_name(controller))});
  }
  return std::nullopt;
}

void Comparison::compare_number(CgroupFile file, const std::optional<DesiredValue<std::int64_t>>& wanted,
                                Cgroup& cgroup) {
  if (!wanted) return;
  Content current;
  if (target_.is_assumed) {
    if (wanted->value == 0) return;  // as in any new cgroup
  } else {
    current = read(file, wanted->hook, cgroup);
    if (!current || already_holds(file, wanted->value, *current) || !make_way(file, *wanted, *current, cgroup)) return;
  }
  add(file, current, host::kernel_text(file, target_.tree.version(), wanted->value), wanted->hook, wanted->reason,
      cgroup);
}

bool Comparison::already_holds(CgroupFile file, std::int64_t value, const std::string& text) const {
  const host::CgroupVersion version = target_.tree.version();
  if (host::same_value(file, text, host::kernel_text(file, version, value))) return true;
  return file == CgroupFile::shares && version == host::CgroupVersion::v2 &&
         host::parse_number(file, text) == host::quadratic_weight(value);
}

bool Comparison::make_way(CgroupFile file, const DesiredValue<std::int64_t>& wanted, const std::string& current,
                          Cgroup& cgroup) {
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
    std::optional<std::int64_t> period = host::parse_period(current);
    if (!period) period = host::parse_number(CgroupFile::period, other(CgroupFile::period));
    if (period && *period != host::usual_period) {
      report(Diagnostic::Kind::warning, wanted.hook,
             fmt::format("its CFS period is {}, but quotas are worked out for {}", *period, host::usual_period),
             cgroup);
    }
  }
  if (file == CgroupFile::memory) {
    const std::string with_swap = other(CgroupFile::memory_and_swap);
    const std::int64_t ceiling = host::parse_number(CgroupFile::memory_and_swap, with_swap).value_or(host::unlimited);
    if (ceiling != host::unlimited && (wanted.value == host::unlimited || wanted.value > ceiling)) {
      add(CgroupFile::memory_and_swap, with_swap, text, wanted.hook, "the memory limit may not exceed it", cgroup);
    }
  }
  return true;
}

void Comparison::compare_cpus(const DesiredValue<CpuSet>& wanted, Cgroup& cgroup) {
  Content current;
  if (!target_.is_assumed) {
    current = read(CgroupFile::cpus, wanted.hook, cgroup);
    if (!current || CpuSet::parse(*current) == wanted.value) return;
  }
  add(CgroupFile::cpus, current, wanted.value.text(), wanted.hook, wanted.reason, cgroup);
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
