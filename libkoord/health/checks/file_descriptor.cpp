#include "health/sweep.hpp"
#include "host/system_stats.hpp"

namespace koord::health {
namespace {

/// systemd makes the node's limit endless, so it is a process's own that runs out. That harms only the process, so it
/// is at most a warning.
void add_processes_near_limit(Sweep& sweep, const Settings& settings, Readings& readings) {
  constexpr std::uint64_t fewest = 32;  // spares reading the limits of most processes
  for (const DescriptorUse& use : sweep.descriptors().uses) {
    if (use.count < fewest || !settings.selects(use.process->name)) continue;
    const auto limits = sweep.root().read(fmt::format("/proc/{}/limits", use.process->pid));
    const std::uint64_t most = host::parse_open_files_limit(limits.value_or("")).value_or(0);
    if (most == 0) continue;
    Reading reading =
        settings.judge(use.process->label(), percent(static_cast<double>(use.count), static_cast<double>(most)),
                       fmt::format("{} has {} of its {} descriptors open", use.process->label(), use.count, most));
    if (reading.status == Status::ok) continue;
    reading.status = Status::warning;
    readings.push_back(std::move(reading));
  }
}

std::string name_culprits(Sweep& sweep) {
  std::vector<std::pair<std::string, std::uint64_t>> counts;
  for (const DescriptorUse& use : sweep.descriptors().uses) counts.emplace_back(use.process->label(), use.count);
  return counts.empty() ? "" : ": " + name_the_most(std::move(counts));
}

Readings run(Sweep& sweep, const Settings& settings) {
  const host::OpenFiles files = sweep.read("/proc/sys/fs/file-nr", host::parse_file_nr);
  const std::string limit = files.most >= INT64_MAX ? ", with no limit" : fmt::format(" of {}", files.most);
  Readings readings = {settings.judge("", percent(static_cast<double>(files.used), static_cast<double>(files.most)),
                                      fmt::format("{} open files{}", files.used, limit))};
  try {
    if (readings[0].status != Status::ok) readings[0].text += name_culprits(sweep);
    add_processes_near_limit(sweep, settings, readings);
  } catch (const Error& error) {
    readings[0].text += fmt::format(" (single processes are not checked: {})", error.what());
  }
  return readings;
}

}  // namespace

extern const Check file_descriptor_check = {
    .name = "fileDescriptor",
    .summary = "Open files, as a share of the node's limit and of each process's",
    .limits = {70, 90},
    .keys = limit_and_filter_keys,
    .run = run};

}  // namespace koord::health
