// The files are described in Linux's Documentation/scheduler/sched-bwc.rst, accounting/psi.rst, and admin-guide's
// cgroup-v2.rst and cgroup-v1/memory.rst.

#include "hook/report/effect.hpp"

#include <fmt/core.h>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "host/root.hpp"
#include "host/system_stats.hpp"

namespace koord::hook {
namespace {

using host::Controller;

bool is_cgroup_v2(const TargetNode& target) { return target.tree.version() == host::CgroupVersion::v2; }

std::optional<Effect::Throttling> read_throttling(const TargetNode& target, const std::string& cgroup) {
  const std::string text = target.tree.read_statistics(Controller::cpu, cgroup, "cpu.stat").value_or("");
  const std::optional<std::uint64_t> periods = host::find_counter(text, "nr_periods");
  if (!periods) return std::nullopt;
  return Effect::Throttling{*periods, host::find_counter(text, "nr_throttled").value_or(0),
                            is_cgroup_v2(target) ? host::find_counter(text, "throttled_usec").value_or(0)
                                                 : host::find_counter(text, "throttled_time").value_or(0) / 1000};
}

/// Under v1, Anolis kernels have these files beside the CPU controller's, and a hybrid node in its unified hierarchy.
std::optional<double> read_pressure(const TargetNode& target, const std::string& cgroup, std::string_view file) {
  Expected<std::string> text = target.tree.read_statistics(Controller::cpu, cgroup, file);
  if (!text && !is_cgroup_v2(target)) {
    const std::string cgroups = target.paths.locate(target.paths.cgroups, "/sys/fs/cgroup");
    text = host::read_file(fmt::format("{}/unified/{}/{}", cgroups, cgroup, file));
  }
  const std::optional<host::Pressure> pressure = host::parse_pressure(text.value_or(""));
  return pressure ? pressure->some : std::nullopt;
}

/// A counter that is lower than before belongs to a cgroup that was made again.
std::uint64_t growth_of(std::uint64_t counter, std::uint64_t earlier) {
  return counter >= earlier ? counter - earlier : counter;
}

template <typename Number>
void write_if_known(doc::Writer& json, std::string_view key, const std::optional<Number>& number) {
  if (number) {
    json.member(key, *number);
  } else {
    json.key(key).null();
  }
}

}  // namespace

double Effect::Throttling::percent() const {
  return periods == 0 ? 0
                      : std::min(100.0, 100 * static_cast<double>(throttled_periods) / static_cast<double>(periods));
}

Effect Effect::read(const TargetNode& target, const std::string& cgroup) {
  const std::string_view events = is_cgroup_v2(target) ? "memory.events" : "memory.oom_control";
  return {.throttling = read_throttling(target, cgroup),
          .cpu_pressure = read_pressure(target, cgroup, "cpu.pressure"),
          .memory_pressure = read_pressure(target, cgroup, "memory.pressure"),
          .io_pressure = read_pressure(target, cgroup, "io.pressure"),
          .oom_kills = host::find_counter(target.tree.read_statistics(Controller::memory, cgroup, events).value_or(""),
                                          "oom_kill")};
}

Effect Effect::since(const Effect& earlier) const {
  Effect recent = *this;
  if (throttling && earlier.throttling) {
    recent.throttling = Throttling{growth_of(throttling->periods, earlier.throttling->periods),
                                   growth_of(throttling->throttled_periods, earlier.throttling->throttled_periods),
                                   growth_of(throttling->microseconds, earlier.throttling->microseconds)};
  }
  if (oom_kills) recent.oom_kills = growth_of(*oom_kills, earlier.oom_kills.value_or(0));
  return recent;
}

double Effect::worst_percent() const {
  return std::max({throttling ? throttling->percent() : 0, cpu_pressure.value_or(0), memory_pressure.value_or(0),
                   io_pressure.value_or(0)});
}

std::string Effect::text() const {
  std::vector<std::string> parts;
  if (throttling && throttling->throttled_periods == 0) {
    parts.emplace_back("never throttled");
  } else if (throttling) {
    parts.push_back(fmt::format("throttled in {} of CFS periods, for {} in all", percent_text(throttling->percent()),
                                throttled_time_text(*throttling)));
  }
  if (cpu_pressure || memory_pressure || io_pressure) {
    parts.push_back(fmt::format("pressure in the last minute: CPU {}, memory {}, I/O {}", percent_text(cpu_pressure),
                                percent_text(memory_pressure), percent_text(io_pressure)));
  }
  if (oom_kills) parts.push_back(*oom_kills == 0 ? "no OOM kill" : counted(*oom_kills, "OOM kill"));
  return parts.empty() ? "the kernel does not tell" : join(parts, "; ");
}

void Effect::write_members(doc::Writer& json) const {
  json.key("throttling");
  if (throttling) {
    json.begin_object(true).member("periods", throttling->periods);
    json.member("throttledPeriods", throttling->throttled_periods).member("percent", throttling->percent());
    json.member("seconds", static_cast<double>(throttling->microseconds) / 1e6).end();
  } else {
    json.null();
  }
  json.key("pressure").begin_object(true);
  write_if_known(json, "cpu", cpu_pressure);
  write_if_known(json, "memory", memory_pressure);
  write_if_known(json, "io", io_pressure);
  json.end();
  write_if_known(json, "oomKills", oom_kills);
}

Effects read_pod_effects(const TargetNode& target, const std::string& pod_cgroup) {
  Effects effects = {{pod_cgroup, Effect::read(target, pod_cgroup)}};
  for (const std::string& name : target.tree.children(Controller::cpu, pod_cgroup)) {
    const std::string cgroup = host::child_path(pod_cgroup, name);
    Effect effect = Effect::read(target, cgroup);
    // crun has a copy of the quota one level further down, and the kernel counts against whichever it meets first.
    const std::optional<std::string> inner_cgroup = target.inner_cgroup(cgroup);
    const auto inner = inner_cgroup ? read_throttling(target, *inner_cgroup) : std::nullopt;
    if (inner && effect.throttling && inner->percent() > effect.throttling->percent()) effect.throttling = inner;
    // v1 counts a kill only in the cgroup that holds the process.
    if (inner_cgroup && !is_cgroup_v2(target)) effect.oom_kills = Effect::read(target, *inner_cgroup).oom_kills;
    effects[cgroup] = effect;
  }
  return effects;
}

Effect whole_pod_effect(const TargetNode& target, const std::string& pod_cgroup, const Effects& effects) {
  Effect whole = effects.at(pod_cgroup);
  for (const auto& [cgroup, part] : effects) {
    if (cgroup == pod_cgroup) continue;
    if (part.throttling && (!whole.throttling || part.throttling->percent() > whole.throttling->percent())) {
      whole.throttling = part.throttling;
    }
    // Only v2 counts a kill in the cgroups above too.
    if (part.oom_kills && !is_cgroup_v2(target)) whole.oom_kills = whole.oom_kills.value_or(0) + *part.oom_kills;
  }
  return whole;
}

void add_kills_in_status(std::span<const Container> containers, Effect& effect) {
  const std::uint64_t shown = std::ranges::count(containers, true, &Container::was_oom_killed);
  if (shown > effect.oom_kills.value_or(0)) effect.oom_kills = shown;
}

std::string percent_text(std::optional<double> percent) {
  if (!percent) return "-";
  return *percent > 0 && *percent < 9.95 ? fmt::format("{:.1f}%", *percent) : fmt::format("{:.0f}%", *percent);
}

std::string throttled_time_text(const Effect::Throttling& throttling) {
  constexpr std::uint64_t per_second = 1'000'000;
  const std::uint64_t longest = std::uint64_t{100} * 365 * 24 * 3600 * per_second;
  const std::uint64_t microseconds = std::min(throttling.microseconds, longest);
  const std::uint64_t step = microseconds < per_second ? 1000 : microseconds < 60 * per_second ? 100'000 : per_second;
  return duration_text(std::chrono::microseconds(microseconds / step * step));
}

}  // namespace koord::hook
