#pragma once

#include <tl/expected.hpp>

#include "sim/koordinator/cpu_picker.hpp"
#include "sim/plugins/resource_scoring.hpp"

namespace koord::sim {

using koordinator::NumaAllocation;
using NumaAmounts = koordinator::NamedAmounts;

/// Some of a node's NUMA nodes, a bit for each id.
using NumaSet = std::uint64_t;

/// One pod's request against one node's NUMA nodes, as they are now. It is a view of its arguments.
class NumaPicker {
 public:
  using Reasons = std::vector<std::string>;

  /// The policy of `cpus` is unset if the pod gets no cpuset. `request` is as written, and not amplified.
  NumaPicker(const NodeCpus& node, const TakenCpus& taken, const CpuRequest& cpus, const NumaAmounts& request);

  /// The sets in which the request can be met, and of which no member has run out of something that it asks for. The
  /// smaller come first.
  std::vector<NumaSet> hints() const;
  /// The NUMA nodes that the policy gives the pod; 0 leaves the whole node to it. `strategy` decides among equal ones.
  tl::expected<NumaSet, Reasons> choose(koordinator::NumaTopologySpec spec, const ScoringStrategy& strategy) const;
  tl::expected<NumaAllocation, Reasons> allocate(NumaSet among) const;
  /// How full the NUMA nodes of an allocation would be. It must have some.
  std::int64_t score(const NumaAllocation& allocation, const ScoringStrategy& strategy) const;

 private:
  struct Zone {
    int id;
    const NumaAmounts* total;
    NumaAmounts used, free;
    /// The CPUs that the request may have there.
    std::int64_t eligible_cpus = 0;
  };

  bool binds() const { return cpus_.policy != CpuBindPolicy::unset; }
  std::vector<const Zone*> members_of(NumaSet set) const;
  std::vector<const Zone*> serving_order(NumaSet set, const std::string& resource) const;
  /// The amounts alone, with no cpuset yet.
  tl::expected<koordinator::AmountsByNumaNode, Reasons> divide(NumaSet among) const;
  bool keeps_cpusets_apart(NumaSet set) const;
  std::int64_t score_of(NumaSet set, const ScoringStrategy& strategy,
                        const std::function<__int128(const Zone&, const std::string&)>& used_in) const;
  std::string misalignment(const std::vector<NumaSet>& hints, koordinator::NumaPolicy policy) const;

  const NodeCpus& node_;
  const TakenCpus& taken_;
  const CpuRequest& cpus_;
  const NumaAmounts& request_;
  std::vector<Zone> zones_;
  /// Those of the request that any NUMA node lists.
  std::vector<std::string> resources_;
};

}  // namespace koord::sim
