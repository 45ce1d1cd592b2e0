#pragma once

#include "health/sources/processes.hpp"

namespace koord::health {

/// The open descriptors of one process.
struct OpenDescriptors {
  const Process* process = nullptr;
  std::uint32_t user = 0;
  std::uint64_t count = 0;  // 0 if we may not count them
};

/// By pid. Processes that are known to have only their three standard streams are left out.
std::vector<OpenDescriptors> count_descriptors(NodeView& node);

/// The descriptors of a process that are inotify instances. Nothing if we may not look into it.
std::optional<std::vector<std::uint64_t>> find_inotify_instances(const Processes& processes, const Process& process);

}  // namespace koord::health
