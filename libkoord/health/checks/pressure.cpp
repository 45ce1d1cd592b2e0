#include "health/sweep.hpp"
#include "host/system_stats.hpp"

namespace koord::health {
namespace {

struct Resource {
  std::string_view name;
  bool all_tasks;                // which of the kernel's two figures is judged
  std::optional<Limits> limits;  // in place of the check's, unless the config sets those
};

/// Some task waits for a CPU on any busy node, and all do only inside a cgroup.
constexpr Resource resources[] = {{"cpu", false, Limits{80}}, {"io", true, Limits{20, 60}}, {"memory", true}};

Readings run(Sweep& sweep, const Settings& settings) {
  Readings readings;
  for (const Resource& resource : resources) {
    const std::string name(resource.name);
    if (!settings.selects(name)) continue;
    const Expected<std::string> text = sweep.root().read("/proc/pressure/" + name);
    if (!text && (text.error().number == ENOENT || text.error().number == EOPNOTSUPP)) continue;
    if (!text) cannot_read(text.error());
    const host::Pressure pressure = host::parse_pressure(*text).value_or(host::Pressure{});
    const std::optional<double> stalled = resource.all_tasks ? pressure.full : pressure.some;
    if (!stalled) return unknown("cannot make sense of " + sweep.root().path("/proc/pressure/" + name));
    Settings own = settings;
    if (resource.limits && !settings.limits_given) own.limits = *resource.limits;
    readings.push_back(
        own.judge(name, *stalled,
                  fmt::format("{} tasks waited for {} for {} of the last minute", resource.all_tasks ? "all" : "some",
                              name, value_text(*stalled, Unit::percent))));
  }
  return readings.empty() ? skipped("the kernel reports no pressure (PSI)") : readings;
}

}  // namespace

extern const Check pressure_check = {.name = "pressure",
                                     .summary = "Time stalled on CPU, I/O and memory (PSI)",
                                     .role = Check::Role::advice,
                                     .limits = {5, 20},
                                     .keys = per_subject_keys,
                                     .run = run};

}  // namespace koord::health
