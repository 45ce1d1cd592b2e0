#pragma once

#include "sim/koordinator/node_cpus.hpp"

namespace koord::sim {

using koordinator::CpuExclusivePolicy;

constexpr std::string_view not_enough_cpus = "not enough cpus available to satisfy request";

struct CpuRequest {
  std::int64_t count = 0;
  CpuBindPolicy policy = CpuBindPolicy::unset;
  bool is_required = false;
  CpuExclusivePolicy exclusive = CpuExclusivePolicy::none;
  /// Prefer the fullest NUMA node or socket that is large enough, rather than the emptiest.
  bool packs = false;
};

struct TakenCpus {
  CpuSet all;
  /// Those of the pods that have the request's exclusive policy, which it would rather keep away from.
  CpuSet by_same_policy;
  /// Each pod's own.
  std::vector<CpuSet> cpusets;
  /// What the pods that were placed under a NUMA topology policy have, of any resource.
  koordinator::AmountsByNumaNode by_numa_node;
};

/// The CPUs that the request may have at all. It can be met if there are enough of them.
std::vector<Cpu> eligible_cpus(const NodeCpus& node, const CpuSet& taken, const CpuRequest& request);

/// Nothing if too few are eligible.
std::optional<CpuSet> pick_cpus(const NodeCpus& node, const TakenCpus& taken, const CpuRequest& request);

}  // namespace koord::sim
