#include "health/checks/selection.hpp"

#include <algorithm>

namespace koord::health {

void report_missing_mounts(NodeView& node, const Filter& filter, Readings& readings) {
  for (const std::string& path : filter.include) {
    if (path.find_first_of("*?[") != std::string::npos) continue;
    if (std::ranges::count(node.mounts(), path, &host::Mount::point) > 0) continue;
    readings.push_back({.subject = path, .status = Status::unknown, .text = path + " is not a mount point"});
  }
}

void report_missing_processes(NodeView& node, const Filter& filter, Readings& readings) {
  if (!filter.is_given()) return;
  const auto is_selected = [&](const Process& process) { return filter.selects(process.name); };
  if (std::ranges::any_of(node.processes().all, is_selected)) return;
  readings.push_back({.subject = "selected processes", .status = Status::unknown, .text = "no process is selected"});
}

}  // namespace koord::health
