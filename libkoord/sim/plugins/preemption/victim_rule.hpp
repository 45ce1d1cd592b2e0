#pragma once

#include "sim/framework/fit_message.hpp"
#include "sim/framework/handle.hpp"

namespace koord::sim {

/// What another plugin's preemption adds to DefaultPreemption's, in the current attempt.
class VictimRule {
 public:
  /// Whether a pod of lower priority may be a victim.
  virtual bool may_evict(PodId pod) const = 0;
  /// Whether it is enough that these pods go. If not, one more does, even though the filters would let it stay.
  virtual bool is_met_without(std::span<const PodId> absent) const = 0;
  /// Adds the reason of the nodes that have no possible victim.
  virtual void explain_no_victims(const Attempt& attempt, const NodeSet& nodes, FitMessage& message) const = 0;

 protected:
  ~VictimRule() = default;
};

/// A PostFilter that works as DefaultPreemption does, under the rule, and with every node as a candidate. The name and
/// the rule must outlive it.
std::unique_ptr<Plugin> preemption_under(const VictimRule& rule, std::string_view plugin, Handle& handle);

/// Puts "preemption: " before its message, if it has one, and marks that part of the pod's.
PostFilterResult as_preemption_result(PostFilterResult result);

/// The nodes that were refused for a reason that evictions may cure.
NodeSet nodes_where_evictions_may_help(const Diagnosis& diagnosis, const Cluster& cluster);

}  // namespace koord::sim
