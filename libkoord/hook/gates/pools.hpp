#pragma once

#include <memory>
#include <span>

#include "hook/model/diagnostic.hpp"
#include "hook/model/grants.hpp"
#include "hook/model/inputs.hpp"

namespace koord::hook {

/// The CPUs for pods that have none of their own.
struct Pools {
  CpusByNumaNode shared;
  CpusByNumaNode best_effort;
  CpuSet all_shared;
  CpuSet system;
  CpuSet all;
  /// Those in pods' resource-status annotations.
  CpuSet held, held_by_lse;
  /// What the static policy gives to containers that it has not pinned. Empty if that is not known.
  CpuSet kubelets_shared;
  /// Those that may be exclusive for all we know. No cpuset is widened onto them.
  CpuSet doubtful;
  bool kubelet_is_static = false;
  std::string_view source;  // for a reason

  bool operator==(const Pools&) const = default;
};

/// What the machine itself says.
struct CpuFacts {
  std::vector<host::Cpu> cpus;  // none if not known
  CpuManagerState kubelet;
  /// Why its state cannot be read, if it cannot. It may then have pinned any CPU.
  std::string kubelet_fault;
  /// Null if the kubelet does not say.
  std::shared_ptr<const Grants> grants;
  /// The host is not at hand.
  bool is_assumed = false;
};

/// The NodeResourceTopology's pools, or else those that koordlet would put there, less the pods' own CPUs. Nothing if
/// the CPUs are not known.
std::optional<Pools> work_out_pools(const Inputs& inputs, std::span<const Pod* const> pods, const CpuFacts& facts,
                                    Diagnostics& diagnostics);

}  // namespace koord::hook
