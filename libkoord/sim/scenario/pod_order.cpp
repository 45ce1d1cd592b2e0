#include "sim/scenario/pod_order.hpp"

#include "sim/plugins/affinity_terms.hpp"
#include "sim/scenario/results.hpp"

namespace koord::sim {
namespace {

bool a_quota_may_have_run_out(const Engine& engine) {
  if (engine.catalog().inventory().quotas.empty()) return false;
  return std::ranges::any_of(outcome_of(engine).pods,
                             [](const PodResult& pod) { return !pod.was_created && !pod.waits_for_another; });
}

/// Looks at the hard rules between the pods that a run tried to place.
class RuleCheck {
 public:
  explicit RuleCheck(const Engine& engine) : catalog_(engine.catalog()), was_tried_(catalog_.classes().size()) {
    for (const PodId pod : engine.tried_pods()) was_tried_[catalog_.class_id(pod)] = true;
  }

  bool finds_a_one_sided_rule() {
    return std::ranges::any_of(catalog_.classes(), [&](const PodClass& pod_class) {
      return was_tried_[pod_class.id] && (spreads_by_others(pod_class) || has_a_term_about_others(pod_class));
    });
  }

 private:
  enum class RuleKind { spread, affinity, anti_affinity };

  bool spreads_by_others(const PodClass& pod_class) {
    return std::ranges::any_of(pod_class.spec->spread, [&](const kube::SpreadConstraint& constraint) {
      const auto has_it = [&](const kube::PodSpec& spec) { return std::ranges::count(spec.spread, constraint) > 0; };
      return constraint.is_hard && counts_others({{{pod_class.meta->ns}}, constraint.selector, true}, RuleKind::spread,
                                                 constraint.topology_key, has_it);
    });
  }

  bool has_a_term_about_others(const PodClass& pod_class) {
    for (const RuleKind kind : {RuleKind::affinity, RuleKind::anti_affinity}) {
      const auto side = kind == RuleKind::affinity ? &kube::PodSpec::pod_affinity : &kube::PodSpec::pod_anti_affinity;
      for (const kube::AffinityTerm& term : (pod_class.spec->*side).required) {
        // Pods that only keep off each other's nodes compete for nodes, which is a matter of room.
        if (kind == RuleKind::anti_affinity && term.topology_key == kube::hostname_label) continue;
        const auto has_it = [&](const kube::PodSpec& spec) {
          return std::ranges::count((spec.*side).required, term) > 0;
        };
        const PodQuery query = query_of(term, pod_class.meta->ns, TermOwner::incoming, catalog_);
        if (counts_others(query, kind, term.topology_key, has_it)) return true;
      }
    }
    return false;
  }

  template <typename Test>
  bool counts_others(const PodQuery& query, RuleKind kind, std::string_view topology_key, Test has_the_rule) {
    const ClassSet& counted = catalog_.derived<PodIndex>().select(query);
    if (!seen_.emplace(&counted, kind, topology_key).second) return false;
    return std::ranges::any_of(
        counted.ids, [&](ClassId id) { return was_tried_[id] && !has_the_rule(*catalog_.classes()[id].spec); });
  }

  const Catalog& catalog_;
  std::vector<bool> was_tried_;  // by ClassId
  std::set<std::tuple<const ClassSet*, RuleKind, std::string_view>> seen_;
};

}  // namespace

bool order_of_pods_may_matter(const Engine& engine) {
  return a_quota_may_have_run_out(engine) || RuleCheck(engine).finds_a_one_sided_rule();
}

}  // namespace koord::sim
