#pragma once

#include "sim/framework/domain_counts.hpp"

/// A pod's spread constraints, own or default, tied to the counters that they read.
namespace koord::sim {

struct SpreadDefaults {
  std::vector<kube::SpreadConstraint> constraints;
  /// `defaultingType: System`. A node that lacks one of their keys is then still scored.
  bool are_system_defaults = true;

  /// From PodTopologySpread's args.
  static SpreadDefaults decode(const doc::Field& args);
};

/// One constraint of one pod. A hard one has DoNotSchedule, and a soft one ScheduleAnyway.
struct SpreadRule {
  const kube::SpreadConstraint* constraint;
  kube::LabelSelector selector;
  const Topology* topology;
  /// For a soft rule on the hostname, by node rather than by the label's value.
  const DomainCounts* counts;
  /// For a hard rule: the domains that take part, and whether the pod itself would count.
  std::int32_t domain_count = 0;
  bool matches_self = false;
  /// For a soft rule: the pods on nodes without the label, if they count towards the value "".
  const DomainCounts* unlabelled = nullptr;
};

struct SpreadRules {
  std::vector<SpreadRule> rules;
  /// The nodes with every rule's key. Null if no node is left out for lack of one.
  const NodeSet* with_all_keys = nullptr;
};

class SpreadRuleMaker {
 public:
  SpreadRuleMaker(World& world, SpreadDefaults defaults);

  /// Quick, and false for most pods that have no rules.
  bool may_have_rules(const PodClass& pod_class, bool hard) const;
  SpreadRules make(const PodClass& pod_class, bool hard);

 private:
  kube::LabelSelector default_selector(const kube::Meta& pod) const;
  void attach_counts(SpreadRule& rule, const PodClass& pod_class, const NodeSet* with_all_keys);

  World& world_;
  const NodeIndex& nodes_;
  SpreadDefaults defaults_;
  std::map<std::pair<const Topology*, const NodeSet*>, std::int32_t> domain_counts_;
  /// The cluster's, when those were counted.
  std::uint32_t node_changes_ = 0;
};

}  // namespace koord::sim
