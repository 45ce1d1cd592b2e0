#pragma once

#include "health/sources/processes.hpp"

namespace koord::health {

/// The open descriptors of one process.
struct DescriptorUse {
  const Process* process = nullptr;
  std::uint32_t user = 0;
  std::uint64_t count = 0;
  std::vector<std::uint64_t> inotify;  // which are inotify instances; looked for only if that check is on
};

struct Descriptors {
  std::vector<DescriptorUse> uses;  // by pid
  std::size_t denied = 0;           // processes that we may not look into
};

Descriptors read_descriptors(Sweep& sweep);

}  // namespace koord::health
