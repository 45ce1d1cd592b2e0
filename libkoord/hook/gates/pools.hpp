#pragma once

#include <span>

#include "hook/model/diagnostic.hpp"
#include "hook/model/inputs.hpp"

namespace koord::hook {

/// The CPUs for pods that have none of their own.
struct Pools {
  CpusByNumaNode shared;
  CpusByNumaNode best_effort;
  CpuSet all_shared;
  CpuSet system;
  bool kubelet_is_static = false;
  std::string_view source;  // for a reason

  bool operator==(const Pools&) const = default;
};

/// What the machine itself says.
struct CpuFacts {
  std::vector<host::Cpu> cpus;  // none if not known
  CpuManagerState kubelet;
  /// The pods need not be running yet, so even a NodeResourceTopology's pools may not have lost their CPUs.
  bool is_assumed = false;
};

/// The NodeResourceTopology's pools, or else those that koordlet would put there. Nothing if the CPUs are not known.
std::optional<Pools> work_out_pools(const Inputs& inputs, std::span<const Pod* const> pods, const CpuFacts& facts,
                                    Diagnostics& diagnostics);

}  // namespace koord::hook
