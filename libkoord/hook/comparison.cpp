#include "hook/comparison.hpp"

#include <fmt/core.h>

namespace koord::hook {

using host::Knob;

bool Comparison::compare_cgroup(const std::string& cgroup, const Wishes& wishes, const Subject& subject) {
  Target target{cgroup, subject};
  compare_number(Knob::shares, wishes.shares, target);
  compare_number(Knob::quota, wishes.quota, target);
  compare_number(Knob::memory, wishes.memory, target);
  if (wishes.cpus && !wishes.cpus->value.empty()) compare_cpus(*wishes.cpus, target);
  compare_number(Knob::bvt, wishes.bvt, target);
  compare_number(Knob::idle, wishes.idle, target);
  return target.exists;
}

void Comparison::compare_node(const Wishes& wishes) {
  for (const auto& [state, gate, reason] : wishes.switches) {
    compare_file({Location::Kind::kernel_switch, "", std::string(host::switch_name(state.which))},
                 std::string(host::switch_text(state.which, state.on)), gate, reason);
  }
  for (const auto& [file, gate, reason] : wishes.files) {
    compare_file({Location::Kind::terway_file, "", std::string(file.name)}, file.content, gate, reason);
  }
}

Content Comparison::read(Knob knob, std::string_view gate, Target& target) {
  Expected<std::string> text = machine_.tree.read(knob, target.cgroup);
  ++plan_.files_read;
  if (text) return std::move(*text);
  const host::Controller controller = host::controller_of(knob);
  const int number = text.error().number;
  // ENODEV comes from a file whose cgroup was removed after we opened it.
  if (number != ENOENT && number != ENODEV) {
    note(Note::Kind::problem, gate, "cannot read " + text.error().text(), target);
  } else if (machine_.tree.has(controller) && !machine_.tree.exists(controller, target.cgroup)) {
    target.exists = false;
  } else {
    plan_.notes.insert(
        {Note::Kind::unsupported, "", std::string(gate),
         fmt::format("a cgroup has no {}; the {} controller is off there, or the kernel lacks the file",
                     host::file_name(knob, machine_.tree.version()), host::controller_name(controller))});
  }
  return std::nullopt;
}

void Comparison::compare_number(Knob knob, const std::optional<Wish<std::int64_t>>& wish, Target& target) {
  if (!wish) return;
  Content current;
  if (machine_.is_imagined) {
    if (wish->value == 0) return;  // as in any new cgroup
  } else {
    current = read(knob, wish->gate, target);
    if (!current || already_holds(knob, wish->value, *current) || !make_way(knob, *wish, *current, target)) return;
  }
  add(knob, current, host::kernel_text(knob, machine_.tree.version(), wish->value), wish->gate, wish->reason, target);
}

bool Comparison::already_holds(Knob knob, std::int64_t value, const std::string& text) const {
  const host::CgroupVersion version = machine_.tree.version();
  if (host::same_value(knob, text, host::kernel_text(knob, version, value))) return true;
  return knob == Knob::shares && version == host::CgroupVersion::v2 &&
         host::parse_number(knob, text) == host::quadratic_weight(value);
}

bool Comparison::make_way(Knob knob, const Wish<std::int64_t>& wish, const std::string& current, Target& target) {
  const auto other = [&](Knob neighbour) { return machine_.tree.read(neighbour, target.cgroup).value_or(""); };
  const std::string wanted = std::to_string(wish.value);
  if (knob == Knob::shares && host::parse_number(Knob::idle, other(Knob::idle)) == 1) {
    note(Note::Kind::skipped, wish.gate, "its weight is left alone, as the kernel takes none while cpu.idle is 1",
         target);
    return false;
  }
  if (knob == Knob::quota && wish.value != host::unlimited) {
    if (const std::string burst = other(Knob::burst); host::parse_number(Knob::burst, burst) > wish.value) {
      add(Knob::burst, burst, wanted, wish.gate, "a burst may not exceed the quota", target);
    }
    std::optional<std::int64_t> period = host::parse_period(current);
    if (!period) period = host::parse_number(Knob::period, other(Knob::period));
    if (period && *period != host::usual_period) {
      note(Note::Kind::warning, wish.gate,
           fmt::format("its CFS period is {}, but quotas are worked out for {}", *period, host::usual_period), target);
    }
  }
  if (knob == Knob::memory) {
    const std::string with_swap = other(Knob::memory_and_swap);
    const std::int64_t ceiling = host::parse_number(Knob::memory_and_swap, with_swap).value_or(host::unlimited);
    if (ceiling != host::unlimited && (wish.value == host::unlimited || wish.value > ceiling)) {
      add(Knob::memory_and_swap, with_swap, wanted, wish.gate, "the memory limit may not exceed it", target);
    }
  }
  return true;
}

void Comparison::compare_cpus(const Wish<CpuSet>& wish, Target& target) {
  Content current;
  if (!machine_.is_imagined) {
    current = read(Knob::cpus, wish.gate, target);
    if (!current || CpuSet::parse(*current) == wish.value) return;
  }
  add(Knob::cpus, current, wish.value.text(), wish.gate, wish.reason, target);
}

void Comparison::compare_file(Location where, Content wanted, std::string_view gate, const std::string& reason) {
  const Expected<Content> current = machine_.read(where);
  ++plan_.files_read;
  if (!current) {
    plan_.notes.insert({Note::Kind::problem, "", std::string(gate), "cannot read " + current.error().text()});
  } else if (!machine_.same(where, *current, wanted)) {
    plan_.changes.push_back({std::move(where), *current, std::move(wanted), std::string(gate), reason, "node"});
  }
}

void Comparison::add(Knob knob, Content from, std::string to, std::string_view gate, std::string reason,
                     Target& target) {
  const std::string file(host::file_name(knob, machine_.tree.version()));
  plan_.changes.push_back({{Location::Kind::cgroup_file, target.cgroup, file},
                           std::move(from),
                           std::move(to),
                           std::string(gate),
                           std::move(reason),
                           target.subject()});
}

void Comparison::note(Note::Kind kind, std::string_view gate, std::string message, const Target& target) {
  plan_.notes.insert({kind, target.subject(), std::string(gate), std::move(message)});
}

}  // namespace koord::hook
