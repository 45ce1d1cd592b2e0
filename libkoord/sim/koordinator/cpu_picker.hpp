#pragma once

#include "sim/koordinator/node_cpus.hpp"

namespace koord::sim {

/// What a pod would rather not share with others that say the same. In the order of the words that name them.
enum class Exclusivity { none, core, numa_node };

struct CpuWish {
  std::int64_t count = 0;
  BindPolicy policy = BindPolicy::unset;
  bool is_required = false;
  Exclusivity exclusivity = Exclusivity::none;
  /// Prefer the fullest NUMA node or socket that is large enough, rather than the emptiest.
  bool packs = false;
};

struct TakenCpus {
  CpuSet all;
  /// By pods with the wish's exclusivity.
  CpuSet by_rivals;
};

/// The CPUs that the wish may have at all. It can be met if there are enough of them.
std::vector<Cpu> eligible_cpus(const NodeCpus& node, const CpuSet& taken, const CpuWish& wish);

/// Nothing if too few are eligible.
std::optional<CpuSet> pick_cpus(const NodeCpus& node, const TakenCpus& taken, const CpuWish& wish);

}  // namespace koord::sim
