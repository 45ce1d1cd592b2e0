#include "hook/daemon/handover.hpp"

#include <fmt/core.h>

namespace koord::hook {

using host::Knob;

std::optional<std::vector<Change>> Handover::changes(const Pod& pod, const Machine& machine) const {
  std::optional<std::string> name;
  for (const Container& candidate : pod.containers) {
    if (candidate.name == container) name = cgroup_name_of(candidate, machine.layout);
  }
  const std::string parent = cgroup_of(pod, machine.layout), cgroup = host::child_path(parent, name.value_or(""));
  if (!name || !pod.fault.empty() || !machine.tree.exists(host::Controller::cpu, cgroup)) return std::nullopt;

  const host::CgroupVersion version = machine.tree.version();
  const bool is_v1 = version == host::CgroupVersion::v1;
  std::vector<Change> changes;
  const auto add = [&](Knob knob, const auto& wish, std::string from, std::string to, Content or_else = {}) {
    if (host::same_value(knob, from, to) || !machine.tree.read(knob, cgroup)) return;
    changes.push_back({{Location::Kind::cgroup_file, cgroup, std::string(host::file_name(knob, version))},
                       std::move(from),
                       std::move(to),
                       std::string(wish.gate),
                       wish.reason,
                       fmt::format("pod {}, container {}", pod.full_name(), container),
                       std::move(or_else)});
  };
  const auto add_limit = [&](Knob knob, const auto& wish, std::optional<std::int64_t> earlier) {
    if (!wish) return;
    add(knob, *wish, host::kernel_text(knob, version, earlier.value_or(host::unlimited)),
        host::kernel_text(knob, version, wish->value));
  };
  if (const auto& wish = given.shares) {
    const std::string of_new_cgroup = is_v1 ? "1024" : "100";
    add(Knob::shares, *wish, before.shares ? host::kernel_text(Knob::shares, version, *before.shares) : of_new_cgroup,
        host::kernel_text(Knob::shares, version, wish->value),
        is_v1 ? Content() : std::to_string(host::quadratic_weight(wish->value)));
  }
  add_limit(Knob::quota, given.quota, before.quota);
  add_limit(Knob::memory, given.memory, before.memory);
  // A runtime gives memory and swap together the same limit.
  add_limit(Knob::memory_and_swap, given.memory, before.memory);
  if (given.cpus && !given.cpus->value.empty()) {
    const std::string inherited = is_v1 ? machine.tree.read(Knob::cpus, parent).value_or("") : "";
    add(Knob::cpus, *given.cpus, before.cpus ? before.cpus->text() : inherited, given.cpus->value.text());
  }
  return changes;
}

}  // namespace koord::hook
