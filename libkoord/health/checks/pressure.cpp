// Source: /proc/pressure (kernel/sched/psi.c, and Documentation/accounting/psi.rst).

#include "health/checks/check.hpp"
#include "host/system_stats.hpp"

namespace koord::health {
namespace {

struct StalledResource {
  std::string_view name;
  /// Whether the kernel's "full" figure is judged, or its "some".
  bool of_all_tasks;
  Thresholds default_thresholds;
};

constexpr Thresholds memory_stall_thresholds = {.warning = 5, .critical = 20};

/// All tasks wait for a CPU only inside a cgroup, so for CPUs it is "some".
constexpr StalledResource stalled_resources[] = {
    {"cpu", false, {.warning = 80}},
    {"io", true, {.warning = 20, .critical = 60}},
    {"memory", true, memory_stall_thresholds},
};

class Pressure final : public Check {
 public:
  explicit Pressure(CheckOptions& options)
      : thresholds_(options.take_thresholds()),
        overrides_(options.take_overrides()),
        filter_(options.take_filter()),
        are_thresholds_set_(options.sets_thresholds()) {}

  Readings run(NodeView& node) const override {
    Readings readings;
    bool selects_any = false;
    for (const StalledResource& resource : stalled_resources) {
      if (!filter_.selects(std::string(resource.name))) continue;
      selects_any = true;
      std::optional<Reading> reading = judge_resource(node, resource);
      if (!reading) continue;
      if (is_problem(reading->status) && resource.name == "cpu") reading->text += node.owner_of_cpu_time();
      if (is_problem(reading->status) && resource.name == "io") reading->text += node.owner_of_io();
      if (is_problem(reading->status) && resource.name == "memory") reading->text += name_owner_of_memory(node);
      readings.push_back(*std::move(reading));
    }
    if (!selects_any) return unknown("none of cpu, io and memory is selected");
    return readings.empty() ? skipped("the kernel reports no pressure (PSI)") : readings;
  }

 private:
  /// Nothing if the kernel was built or booted without PSI.
  std::optional<Reading> judge_resource(const NodeView& node, const StalledResource& resource) const {
    const std::string name(resource.name);
    const std::string path = "/proc/pressure/" + name;
    const Expected<std::string> text = node.root().read(path);
    if (!text && (text.error().number == ENOENT || text.error().number == EOPNOTSUPP)) return std::nullopt;
    if (!text) cannot_read(text.error());
    const host::Pressure pressure = host::parse_pressure(*text).value_or(host::Pressure{});
    const std::optional<double> stalled = resource.of_all_tasks ? pressure.full : pressure.some;
    if (!stalled) throw Error::could_not_run("cannot make sense of " + node.root().path(path));
    return judged(overrides_.of(name, are_thresholds_set_ ? thresholds_ : resource.default_thresholds), name, *stalled,
                  fmt::format("{} tasks waited for {} for {} of the last minute",
                              resource.of_all_tasks ? "all" : "some", name, value_text(*stalled, Unit::percent)));
  }

  Thresholds thresholds_;
  Overrides overrides_;
  Filter filter_;
  bool are_thresholds_set_;
};

}  // namespace

extern const CheckKind pressure_check = {
    .name = "pressure",
    .summary = "Time stalled on CPU, I/O and memory (PSI)",
    .role = CheckRole::measures_load,
    .default_thresholds = memory_stall_thresholds,
    .make = make_check<Pressure>,
};

}  // namespace koord::health
