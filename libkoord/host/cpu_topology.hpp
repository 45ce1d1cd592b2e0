#pragma once

#include <vector>

#include "base/cpu_set.hpp"
#include "base/system.hpp"

namespace koord::host {

struct Cpu {
  int id = 0;
  int core = 0;  // unique within its socket
  int socket = 0;
  int node = 0;  // NUMA

  bool operator==(const Cpu&) const = default;
};

/// The online CPUs in order of id, from the sysfs mounted at `sys`.
Expected<std::vector<Cpu>> read_cpu_topology(const std::string& sys);

CpuSet ids_of(const std::vector<Cpu>& cpus);

/// `count` CPUs, or all: whole sockets while they fit, then whole cores, then single threads, the lowest first.
CpuSet take_by_topology(const std::vector<Cpu>& cpus, int count);

}  // namespace koord::host
