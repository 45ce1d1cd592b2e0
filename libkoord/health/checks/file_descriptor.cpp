// Source: /proc/sys/fs/file-nr (fs/file_table.c), /proc/PID/fd (fs/proc/fd.c) and /proc/PID/limits (fs/proc/base.c).

#include "health/checks/selection.hpp"
#include "host/system_stats.hpp"

namespace koord::health {
namespace {

std::string name_descriptor_holders(NodeView& node) {
  std::map<const Process*, std::uint64_t> counts;
  for (const OpenDescriptors& open : node.descriptors()) counts[open.process] = open.count;
  return counts.empty() ? "" : ": " + name_top_processes(node, counts, true);
}

class FileDescriptors final : public Check {
 public:
  explicit FileDescriptors(CheckOptions& options)
      : thresholds_(options.take_thresholds()), filter_(options.take_filter()) {}

  Readings run(NodeView& node) const override {
    const host::OpenFiles files = node.read("/proc/sys/fs/file-nr", host::parse_file_nr);
    const std::string limit = files.most >= INT64_MAX ? ", with no limit" : fmt::format(" of {}", files.most);
    Readings readings = {
        judged(thresholds_, "", percent(files.used, files.most), fmt::format("{} open files{}", files.used, limit))};
    try {
      if (readings[0].status != Status::ok) readings[0].text += name_descriptor_holders(node);
      add_processes_near_limit(node, readings);
    } catch (const Error& error) {
      readings[0].text += fmt::format(" (single processes are not checked: {})", error.what());
    }
    report_missing_processes(node, filter_, readings);
    return readings;
  }

 private:
  /// systemd makes the node's limit endless, so it is a process's own that runs out. That harms only the process, so
  /// it is at most a warning.
  void add_processes_near_limit(NodeView& node, Readings& readings) const {
    constexpr std::uint64_t fewest = 32;  // spares reading the limits of most processes
    for (const OpenDescriptors& open : node.descriptors()) {
      if (open.count < fewest || !filter_.selects(open.process->name)) continue;
      const auto limits = node.root().read(fmt::format("/proc/{}/limits", open.process->pid));
      const std::uint64_t most = host::parse_open_files_limit(limits.value_or("")).value_or(0);
      if (most == 0) continue;
      const double share = percent(open.count, most);
      if (thresholds_.status_of(share) == Status::ok) continue;
      Reading reading = judged(
          thresholds_, open.process->label(), share,
          fmt::format("{} has {} of its {} descriptors open", label_with_owner(node, *open.process), open.count, most));
      reading.status = Status::warning;
      readings.push_back(std::move(reading));
    }
  }

  Thresholds thresholds_;
  Filter filter_;
};

}  // namespace

extern const CheckKind file_descriptor_check = {
    .name = "fileDescriptor",
    .summary = "Open files, as a share of the node's limit and of each process's",
    .default_thresholds = {.warning = 70, .critical = 90},
    .make = make_check<FileDescriptors>,
};

}  // namespace koord::health
